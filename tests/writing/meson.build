suites += {'writing': files('printers.cpp')}
