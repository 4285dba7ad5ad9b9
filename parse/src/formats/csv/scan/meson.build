parse_sources += files(
  'block.cpp',
  'block_faults.cpp',
  'field.cpp',
  'grammar.cpp',
  'guess.cpp',
  'indexed_text.cpp',
  'plain_copy.cpp',
  'raw_records.cpp',
  'scanner.cpp',
  'splitter.cpp',
  'stitcher.cpp',
  'text_rules.cpp',
  'undouble.cpp',
)
kernel_sources += files('scan_kernel.cpp')
