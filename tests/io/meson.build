suites += {'io': files('asio.cpp', 'descriptors.cpp', 'files.cpp', 'network.cpp', 'timers.cpp') + (windows ? [] : files('simulation.cpp'))}
