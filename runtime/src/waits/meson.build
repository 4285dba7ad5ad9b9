runtime_sources += files(
  'external_wait.cpp',
  'join_point.cpp',
  'latch.cpp',
  'monitor.cpp',
  'outcome.cpp',
  'scope.cpp',
)
