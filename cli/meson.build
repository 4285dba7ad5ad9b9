cpp.has_header('CLI/CLI.hpp', required: true)
cpp.has_header('fmt/format.h', required: true)

# The HTTP example prints the same statistics.
statistics_dep = declare_dependency(
  link_with: static_library(
    'millrace-statistics',
    'exact_sum.cpp',
    'json.cpp',
    'statistics.cpp',
    dependencies: millrace_dep.partial_dependency(includes: true),
    override_options: joined,
  ),
  include_directories: include_directories('.'),
)

command = executable(
  'millrace',
  'arguments.cpp',
  'commands.cpp',
  'inputs.cpp',
  'interruption.cpp',
  'main.cpp',
  'reading.cpp',
  'report.cpp',
  'terminal.cpp',
  cpp_args: '-DFMT_HEADER_ONLY',
  dependencies: [statistics_dep, millrace_dep],
  override_options: built_quickly,
  install: installs,
  install_rpath: is_shared ? get_option('prefix') / get_option('libdir') : '',
)
