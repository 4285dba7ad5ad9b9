parse_sources += files('envelope.cpp', 'row_arrays.cpp', 'value_ends.cpp')
