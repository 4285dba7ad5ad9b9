streams_sources += files(
  'follower.cpp',
  'name_events.cpp',
  'roster.cpp',
  'roster_family.cpp',
  'roster_handles.cpp',
  'roster_kin.cpp',
  'rotated_names.cpp',
  'stretch_source.cpp',
  'survey.cpp',
  'targets.cpp',
  'text_probe.cpp',
)
