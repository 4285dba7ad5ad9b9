parse_sources += files(
  'column_figures.cpp',
  'escape.cpp',
  'exact_sum.cpp',
  'statistics.cpp',
)
