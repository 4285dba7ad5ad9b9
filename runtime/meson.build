subdir('base/include/millrace')
threads = dependency('threads')
runtime_includes = include_directories('base/include', 'include')
runtime_internals = include_directories('src')

runtime_sources = []
foreach room : ['scheduler', 'jobs', 'waits', 'time', 'memory', 'diagnostics']
  subdir('src' / room)
endforeach
# What the gdb script reads has its types in every build.
debugger_types = static_library(
  'millrace-debugger',
  'src/diagnostics/debugger.cpp',
  cpp_args: cpp.get_supported_arguments('-g', '-femit-class-debug-always', '-fstandalone-debug', '-fno-lto'),
  include_directories: [runtime_includes, runtime_internals],
  kwargs: layer_settings,
)
runtime_layer = static_library(
  'millrace-runtime',
  runtime_sources,
  'src/scheduler/fence.cpp', # Apart, because the interleaving tests bring a model of it.
  objects: debugger_types.extract_all_objects(recursive: false),
  include_directories: [runtime_includes, runtime_internals],
  dependencies: threads,
  kwargs: layer_settings,
)
runtime_sources += files('src/diagnostics/debugger.cpp')
