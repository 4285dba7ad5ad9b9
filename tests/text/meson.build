suites += {'text': files('encodings.cpp', 'memory.cpp', 'readers.cpp', 'toolkit.cpp')}
