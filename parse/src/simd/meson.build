kernel_sources += files('instruction_set.cpp') # It needs the kernels' flags, which say what is built.
