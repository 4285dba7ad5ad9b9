parse_sources += files(
  'arrow.cpp',
  'batch.cpp',
  'schema.cpp',
)
