cpp.has_header('libfccp/csv.h', required: true)
bench = executable(
  'millrace-bench',
  'breadth.cpp',
  'following.cpp',
  'io.cpp',
  'jobs.cpp',
  'json.cpp',
  'main.cpp',
  'network.cpp',
  'structs.cpp',
  'tables.cpp',
  'tasks.cpp',
  'text.cpp',
  'tls.cpp',
  'waits.cpp',
  'waits_asio.cpp',
  'virtual_day.cpp',
  'writing.cpp',
  include_directories: [parse_internals, examples_include],
  cpp_args: cpp.get_supported_arguments('-Wno-stringop-truncation'), # Raised inside fast-cpp-csv-parser.
  override_options: joined,
  dependencies: [layers_dep, dependency('tbb'), dependency('libisal'), dependency('openssl')],
)
