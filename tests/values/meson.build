suites += {'values': files('evidence.cpp', 'inference.cpp', 'instruction_sets.cpp', 'numbers.cpp', 'times.cpp', 'values.cpp', 'variants.cpp')}
scripts += 'hints'
