suites += {'text': files('encodings.cpp', 'memory.cpp', 'page_choice.cpp', 'readers.cpp', 'toolkit.cpp')}
