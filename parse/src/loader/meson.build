parse_sources += files(
  'file_registry.cpp',
  'file_watcher.cpp',
  'runners.cpp',
  'shared_files.cpp',
)
