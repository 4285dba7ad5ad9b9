suites += {'flow': files('parts.cpp', 'pipeline.cpp')}
