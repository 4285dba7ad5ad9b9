suites += {'jsonl': files('faults.cpp', 'layouts.cpp', 'one_answer.cpp', 'rows.cpp', 'types.cpp')}
scripts += 'jsonl'
