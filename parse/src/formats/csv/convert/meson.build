parse_sources += files(
  'advice.cpp',
  'batch_planner.cpp',
  'block_evidence.cpp',
  'cell.cpp',
  'chosen_rows.cpp',
  'column_writer.cpp',
  'converter.cpp',
  'planner.cpp',
  'row_chooser.cpp',
  'selection.cpp',
)
