suites += {'sources': files('listing.cpp', 'loader.cpp', 'ranged.cpp')}
