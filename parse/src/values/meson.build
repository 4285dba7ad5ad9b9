parse_sources += files(
  'hints.cpp',
  'kernels/column_kernel.cpp',
  'numbers.cpp',
  'readings.cpp',
  'respell.cpp',
  'syntax.cpp',
  'time_formats.cpp',
  'times.cpp',
  'units.cpp',
  'values.cpp',
  'widening.cpp',
)
kernel_sources += files('kernels/kernels.cpp')
