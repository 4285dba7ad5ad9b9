io_sources += files(
  'file_source.cpp',
  'input.cpp',
  'listing.cpp',
  'many_sources.cpp',
  'memory_source.cpp',
  'ranged_source.cpp',
  'source.cpp',
  'stream_source.cpp',
  'wildcard.cpp',
  'zip_source.cpp',
)
