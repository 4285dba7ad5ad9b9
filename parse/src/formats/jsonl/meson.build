parse_sources += files(
  'census.cpp',
  'decoder.cpp',
  'jsonl_format.cpp',
  'opening.cpp',
  'reading.cpp',
  'records.cpp',
  'row_writer.cpp',
  'sample.cpp',
  'shapes.cpp',
  'sinks.cpp',
  'splitter.cpp',
)
kernel_sources += files('brackets.cpp', 'walker.cpp')
