parse_sources += files(
  'write_append.cpp',
  'write_flow.cpp',
  'write_table.cpp',
)
