suites += {'table': files('from_arrow.cpp', 'interop.cpp', 'statistics.cpp', 'tables.cpp', 'types.cpp')}
