parse_sources += files(
  'c_interface.cpp',
  'named_options.cpp',
  'option_names.cpp',
)
