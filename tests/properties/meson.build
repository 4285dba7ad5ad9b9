suites += {'properties': files('conservation.cpp', 'io_sources.cpp', 'program.cpp', 'runtime_sources.cpp', 'takes.cpp')}
