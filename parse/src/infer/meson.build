parse_sources += files(
  'evidence.cpp',
  'observe.cpp',
  'observe_numbers.cpp',
  'policy.cpp',
)
