parse_sources += files(
  'kernels/column_kernel.cpp',
  'kernels/tidy_tile.cpp',
  'numbers.cpp',
  'plain_form.cpp',
  'syntax.cpp',
  'time_formats.cpp',
  'times.cpp',
  'units.cpp',
  'values.cpp',
)
kernel_sources += files('kernels/kernels.cpp')
