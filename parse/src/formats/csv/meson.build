parse_sources += files(
  'advice.cpp',
  'block.cpp',
  'column_writer.cpp',
  'converter.cpp',
  'delimiter.cpp',
  'field.cpp',
  'guess.cpp',
  'indexed_text.cpp',
  'infer.cpp',
  'planner.cpp',
  'raw_records.cpp',
  'sample.cpp',
  'scanner.cpp',
  'stitcher.cpp',
  'table_plan.cpp',
  'title.cpp',
)
kernel_sources += files('scan_kernel.cpp')
