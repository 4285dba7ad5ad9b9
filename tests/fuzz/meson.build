suites += {'fuzz': files('replay.cpp', 'targets.cpp')}
