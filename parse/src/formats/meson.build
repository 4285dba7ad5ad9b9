parse_sources += files('column_names.cpp', 'formats.cpp', 'layout.cpp', 'member_patterns.cpp', 'preview.cpp')
subdir('csv')
subdir('jsonl')
subdir('logs')
subdir('jsonl/layout')
parse_sources += files(
  'encoder.cpp',
  'encoder_cells.cpp',
  'encoder_values.cpp',
  'jsonl/encoder.cpp',
)
