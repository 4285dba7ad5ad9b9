suites += {'faults': files('buffer_pool.cpp', 'exhaustion.cpp', 'growth.cpp', 'kernel.cpp', 'loader_memory.cpp', 'memory.cpp', 'remote_mount.cpp', 'system.cpp')}
