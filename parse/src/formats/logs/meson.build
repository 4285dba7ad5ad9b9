parse_sources += files(
  'escapes.cpp',
  'key_choice.cpp',
  'line_cells.cpp',
  'log_format.cpp',
  'log_rows.cpp',
  'log_sample.cpp',
  'logfmt.cpp',
  'pattern.cpp',
  'pattern_cut.cpp',
)
