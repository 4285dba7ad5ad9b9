io_tests = files('asio.cpp', 'buffered_reader.cpp', 'descriptors.cpp', 'files.cpp', 'network.cpp')
io_tests += files('sockets.cpp', 'timers.cpp')
suites += {'io': io_tests + (windows ? [] : files('simulation.cpp'))}
