suites += {'jsonl': files('faults.cpp', 'layouts.cpp', 'one_answer.cpp', 'types.cpp')}
scripts += 'jsonl'
