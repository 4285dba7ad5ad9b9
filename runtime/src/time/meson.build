runtime_sources += files(
  'deadline_scope.cpp',
  'sleep.cpp',
  'timekeeper.cpp',
  'timer_wheel.cpp',
)
