parse_sources += files(
  'delimiter.cpp',
  'grammar_doubts.cpp',
  'header.cpp',
  'opening.cpp',
  'row_names.cpp',
  'sample.cpp',
  'sampler.cpp',
  'title.cpp',
)
