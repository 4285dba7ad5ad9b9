runtime_sources += files(
  'deadline_scope.cpp',
  'monitor_alarm.cpp',
  'sleep.cpp',
  'ticker.cpp',
  'timekeeper.cpp',
  'timer_wheel.cpp',
)
