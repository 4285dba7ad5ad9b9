parse_sources += files(
  'cell_kind.cpp',
  'finding.cpp',
  'footer.cpp',
  'frame.cpp',
  'header.cpp',
  'notes.cpp',
  'opening.cpp',
  'sample.cpp',
  'sampler.cpp',
  'search.cpp',
  'top_row.cpp',
)
