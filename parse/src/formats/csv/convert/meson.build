parse_sources += files(
  'advice.cpp',
  'batch_planner.cpp',
  'cell.cpp',
  'column_notices.cpp',
  'column_writer.cpp',
  'converter.cpp',
  'infer.cpp',
  'known_types.cpp',
  'planner.cpp',
  'row_chooser.cpp',
)
