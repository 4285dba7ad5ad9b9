parse_sources += files(
  'row_gatherer.cpp',
  'segment_folder.cpp',
  'segment_state.cpp',
  'segment_writer.cpp',
  'write_append.cpp',
  'write_flow.cpp',
  'write_table.cpp',
)
