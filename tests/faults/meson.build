suites += {'faults': files('buffer_pool.cpp', 'memory.cpp', 'system.cpp')}
