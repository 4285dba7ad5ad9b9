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
  'src/trace_json.cpp',
  'src/trace_log.cpp',
  'src/trace_recording.cpp',
  'src/worker.cpp',
)
# What the gdb script reads has its types in every build.
debugger_types = static_library(
  'millrace-debugger',
  'src/debugger.cpp',
  cpp_args: cpp.get_supported_arguments('-g', '-femit-class-debug-always', '-fstandalone-debug', '-fno-lto'),
  include_directories: runtime_includes,
  kwargs: layer_settings,
)
runtime_layer = static_library(
  'millrace-runtime',
  runtime_sources,
  'src/fence.cpp', # Apart, because the interleaving tests bring a model of it.
  objects: debugger_types.extract_all_objects(recursive: false),
  include_directories: runtime_includes,
  dependencies: threads,
  kwargs: layer_settings,
)
runtime_sources += files('src/debugger.cpp')
