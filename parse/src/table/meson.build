parse_sources += files(
  'arrow.cpp',
  'batch.cpp',
  'column_builder.cpp',
  'schema.cpp',
  'table.cpp',
  'table_builder.cpp',
  'value_strings.cpp',
)
