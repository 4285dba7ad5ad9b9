io_sources += files('source.cpp')
