runtime_sources += files(
  'async_condition.cpp',
  'external_wait.cpp',
  'generator.cpp',
  'ignored_cancels.cpp',
  'join_point.cpp',
  'latch.cpp',
  'monitor.cpp',
  'outcome.cpp',
  'scope.cpp',
  'waiter.cpp',
)
