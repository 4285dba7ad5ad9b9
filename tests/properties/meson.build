suites += {'properties': files('conservation.cpp', 'program.cpp', 'runtime_sources.cpp', 'takes.cpp')}
