parse_sources += files(
  'arrow.cpp',
  'batch.cpp',
  'batch_builder.cpp',
  'batch_parts.cpp',
  'cell_writer.cpp',
  'column_builder.cpp',
  'gather.cpp',
  'schema.cpp',
  'table.cpp',
  'table_builder.cpp',
  'validity.cpp',
  'value_strings.cpp',
)
