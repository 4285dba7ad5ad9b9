parse_sources += files(
  'kept_failure.cpp',
  'named_options.cpp',
  'named_write_options.cpp',
  'option_names.cpp',
  'process_state.cpp',
  'reader.cpp',
  'reader_calls.cpp',
  'reader_export.cpp',
  'reader_inputs.cpp',
  'reader_options.cpp',
  'reader_table.cpp',
  'write_records.cpp',
)
