cpp.has_header('CLI/CLI.hpp', required: true)
cpp.has_header('fmt/format.h', required: true)

command = executable(
  'millrace',
  'arguments.cpp',
  'command_input.cpp',
  'convert.cpp',
  'flag_wording.cpp',
  'follow.cpp',
  'head.cpp',
  'inputs.cpp',
  'inspect.cpp',
  'interruption.cpp',
  'main.cpp',
  'parquet_advice.cpp',
  'records.cpp',
  'schema.cpp',
  'stats.cpp',
  'summary.cpp',
  'terminal.cpp',
  cpp_args: '-DFMT_HEADER_ONLY',
  dependencies: millrace_dep,
  override_options: built_quickly,
  install: installs,
  install_rpath: is_shared ? get_option('prefix') / get_option('libdir') : '',
)
