suites += {'values': files('numbers.cpp', 'values.cpp')}
