subdir('base/include/millrace')
threads = dependency('threads')
runtime_includes = include_directories('base/include', 'include')
runtime_internals = include_directories('src')

runtime_sources = files(
  'src/access_node.cpp',
  'src/access_table.cpp',
  'src/activity.cpp',
  'src/arena.cpp',
  'src/blocking_pool.cpp',
  'src/counters.cpp',
  'src/cycles.cpp',
  'src/dump.cpp',
  'src/error_sink.cpp',
  'src/executor.cpp',
  'src/external_wait.cpp',
  'src/finding.cpp',
  'src/fork_stack.cpp',
  'src/job_registry.cpp',
  'src/job_runner.cpp',
  'src/job_state.cpp',
  'src/join_point.cpp',
  'src/latch.cpp',
  'src/monitor.cpp',
  'src/outcome.cpp',
  'src/platform.cpp',
  'src/ranges.cpp',
  'src/scheduler.cpp',
  'src/scope.cpp',
  'src/stall_watch.cpp',
  'src/task_group.cpp',
  'src/task_proxy.cpp',
  'src/task_report.cpp',
  'src/this_worker.cpp',
  'src/worker.cpp',
)
runtime_layer = static_library(
  'millrace-runtime',
  runtime_sources,
  'src/fence.cpp', # Apart, because the interleaving tests bring a model of it.
  include_directories: runtime_includes,
  dependencies: threads,
  kwargs: layer_settings,
)
