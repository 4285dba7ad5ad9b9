parse_sources += files(
  'earlier_marks.cpp',
  'following.cpp',
  'position.cpp',
  'position_keeper.cpp',
  'resume_feed.cpp',
  'stored_fields.cpp',
)
