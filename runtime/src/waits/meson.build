runtime_sources += files(
  'external_wait.cpp',
  'generator.cpp',
  'ignored_cancels.cpp',
  'join_point.cpp',
  'latch.cpp',
  'monitor.cpp',
  'outcome.cpp',
  'scope.cpp',
)
