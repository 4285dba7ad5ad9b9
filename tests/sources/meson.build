suites += {'sources': files('loader.cpp')}
