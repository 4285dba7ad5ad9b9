parse_sources += files(
  'advice.cpp',
  'cells.cpp',
  'census.cpp',
  'decoder.cpp',
  'faults.cpp',
  'jsonl_format.cpp',
  'key_paths.cpp',
  'opening.cpp',
  'reading.cpp',
  'records.cpp',
  'row_writer.cpp',
  'sample.cpp',
  'shapes.cpp',
  'sinks.cpp',
  'splitter.cpp',
  'value_finder.cpp',
)
kernel_sources += files('brackets.cpp', 'walker.cpp')
