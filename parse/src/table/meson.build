parse_sources += files(
  'arrow.cpp',
  'batch.cpp',
  'batch_parts.cpp',
  'column_builder.cpp',
  'gather.cpp',
  'schema.cpp',
  'table.cpp',
  'table_builder.cpp',
  'value_strings.cpp',
)
