suites += {'flow': files('ordered_window.cpp', 'parts.cpp', 'pipeline.cpp')}
