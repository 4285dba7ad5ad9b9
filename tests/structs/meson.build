suites += {'structs': files('nested.cpp', 'reading.cpp', 'refusals.cpp', 'round_trip.cpp', 'writing.cpp')}
