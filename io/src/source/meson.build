streams_sources += files(
  'archive_paths.cpp',
  'change_watch.cpp',
  'file_mark.cpp',
  'file_source.cpp',
  'input.cpp',
  'listing.cpp',
  'many_sources.cpp',
  'memory_source.cpp',
  'option_wording.cpp',
  'ranged_source.cpp',
  'source.cpp',
  'stream_source.cpp',
  'taken_source.cpp',
  'wildcard.cpp',
  'zip_source.cpp',
)
subdir('follow')
