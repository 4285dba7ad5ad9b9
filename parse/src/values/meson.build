parse_sources += files(
  'times.cpp',
  'values.cpp',
)
kernel_sources += files('kernels/kernels.cpp')
