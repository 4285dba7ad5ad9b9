subdir('base/include/millrace')
threads = dependency('threads')
runtime_includes = include_directories('base/include', 'include')
runtime_internals = include_directories('src')

runtime_sources = files(
  'src/access_table.cpp',
  'src/arena.cpp',
  'src/blocking_pool.cpp',
  'src/executor.cpp',
  'src/external_wait.cpp',
  'src/job_state.cpp',
  'src/monitor.cpp',
  'src/platform.cpp',
  'src/ranges.cpp',
  'src/scheduler.cpp',
  'src/scope.cpp',
  'src/task_group.cpp',
  'src/worker.cpp',
)
runtime_layer = static_library(
  'millrace-runtime',
  runtime_sources,
  include_directories: runtime_includes,
  dependencies: threads,
  kwargs: layer_settings,
)
