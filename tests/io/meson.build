suites += {'io': files('asio.cpp', 'files.cpp', 'network.cpp', 'timers.cpp') + (windows ? [] : files('simulation.cpp'))}
