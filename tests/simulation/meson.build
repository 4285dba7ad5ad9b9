suites += {'simulation': files('ingest.cpp', 'network.cpp', 'pipeline.cpp', 'planted_bugs.cpp', 'scheduling.cpp')}
