suites += {'writing': files('flow.cpp', 'making.cpp', 'printers.cpp', 'spelling.cpp')}
