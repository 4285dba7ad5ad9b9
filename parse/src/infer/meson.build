parse_sources += files(
  'cell_sieve.cpp',
  'evidence.cpp',
  'evidence_json.cpp',
  'hints.cpp',
  'observe.cpp',
  'observe_column.cpp',
  'observe_numbers.cpp',
  'policy.cpp',
  'sample_notices.cpp',
  'shape.cpp',
  'shape_policy.cpp',
)
