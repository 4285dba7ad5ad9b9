runtime_sources += files(
  'access_node.cpp',
  'access_table.cpp',
  'error_sink.cpp',
  'job_registry.cpp',
  'job_runner.cpp',
  'job_state.cpp',
  'task_group.cpp',
  'task_local.cpp',
  'task_proxy.cpp',
)
