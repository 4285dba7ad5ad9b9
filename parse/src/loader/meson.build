parse_sources += files(
  'file_registry.cpp',
  'shared_files.cpp',
)
