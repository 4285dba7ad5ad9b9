parse_sources += files(
  'encoder.cpp',
  'encoding_rules.cpp',
)
