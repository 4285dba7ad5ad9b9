parse_sources += files(
  'column_figures.cpp',
  'display.cpp',
  'display_grid.cpp',
  'escape.cpp',
  'exact_sum.cpp',
  'statistics.cpp',
  'terminal_width.cpp',
)
