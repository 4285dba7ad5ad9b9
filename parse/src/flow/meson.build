parse_sources += files(
  'batch_reader.cpp',
  'feed.cpp',
  'fold.cpp',
  'parse_file.cpp',
  'pipeline.cpp',
  'read_table.cpp',
  'read_text.cpp',
  'session.cpp',
  'split_points.cpp',
  'stored_lines.cpp',
  'table_pass.cpp',
)
