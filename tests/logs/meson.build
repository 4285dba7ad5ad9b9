suites += {'logs': files('logfmt.cpp', 'one_answer.cpp', 'patterns.cpp')}
scripts += 'logs'
