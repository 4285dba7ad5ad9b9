suites += {'properties': files('conservation.cpp', 'io_sources.cpp', 'program.cpp', 'runtime_sources.cpp', 'signalling_sources.cpp', 'takes.cpp')}
