suites += {'values': files('inference.cpp', 'instruction_sets.cpp', 'numbers.cpp', 'times.cpp', 'values.cpp')}
scripts += 'hints'
