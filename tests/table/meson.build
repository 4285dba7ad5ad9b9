suites += {'table': files('categories.cpp', 'from_arrow.cpp', 'interop.cpp', 'statistics.cpp', 'tables.cpp', 'types.cpp')}
