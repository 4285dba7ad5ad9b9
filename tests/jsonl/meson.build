suites += {'jsonl': files('faults.cpp', 'layouts.cpp', 'one_answer.cpp', 'rows_at.cpp', 'types.cpp')}
scripts += 'jsonl'
