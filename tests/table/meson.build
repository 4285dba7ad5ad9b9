suites += {'table': files('interop.cpp', 'tables.cpp', 'types.cpp')}
