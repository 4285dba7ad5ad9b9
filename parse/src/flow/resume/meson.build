parse_sources += files(
  'position.cpp',
  'stored_fields.cpp',
)
