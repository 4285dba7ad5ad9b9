suites += {'faults': files('buffer_pool.cpp', 'kernel.cpp', 'memory.cpp', 'remote_mount.cpp', 'system.cpp')}
