suites += {'jsonl': files('faults.cpp', 'layouts.cpp', 'members.cpp', 'one_answer.cpp', 'rows_at.cpp', 'strings.cpp', 'types.cpp')}
scripts += 'jsonl'
