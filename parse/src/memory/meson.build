parse_sources += files(
  'column_arena.cpp',
  'generation.cpp',
  'pooled_bytes.cpp',
)
