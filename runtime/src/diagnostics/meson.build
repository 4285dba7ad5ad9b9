runtime_sources += files(
  'activity.cpp',
  'counters.cpp',
  'cycles.cpp',
  'dump.cpp',
  'stall_watch.cpp',
  'task_report.cpp',
  'trace_json.cpp',
  'trace_log.cpp',
  'trace_recording.cpp',
)
