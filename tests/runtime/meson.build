suites += {'runtime': files('deque.cpp', 'executor.cpp', 'jobs.cpp', 'loops.cpp', 'tasks.cpp', 'waiting.cpp')}
