suites += {'table': files('from_arrow.cpp', 'interop.cpp', 'tables.cpp', 'types.cpp')}
