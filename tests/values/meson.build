suites += {'values': files('instruction_sets.cpp', 'numbers.cpp', 'values.cpp')}
