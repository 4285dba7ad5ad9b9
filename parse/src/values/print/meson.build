parse_sources += files(
  'numbers.cpp',
  'rows.cpp',
  'strings.cpp',
)
kernel_sources += files('kernels.cpp')
