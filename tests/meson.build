catch2 = cpp.has_header('catch2/catch.hpp') ? [] : dependency('catch2')
python = find_program('python3')
shared = meson.project_source_root() / '../shared'
sanitized = get_option('b_sanitize') != 'none'
# Unoptimised, which builds fastest and is where g++ makes every coroutine transfer a call.
test_settings = {
  'cpp_args': io_args,
  'include_directories': [include_directories('.'), runtime_internals, io_internals, parse_internals],
  'dependencies': [layers_dep, catch2],
  'override_options': ['optimization=0'],
}
runner = static_library('runner', 'support/main.cpp', kwargs: test_settings)
support = static_library('support', 'support/support.cpp', kwargs: test_settings)
# It replaces operator new, which would hide some mistakes from AddressSanitizer, so few suites have it.
counting = static_library('counting', 'support/allocations.cpp', kwargs: test_settings)

suites = {
  'runtime': ['deque', 'executor', 'jobs', 'loops', 'tasks', 'waiting'],
  'io': ['asio', 'backends', 'files', 'network', 'timers'] + (windows ? [] : ['simulation']),
  'parse': ['dialects', 'errors', 'kernels', 'numbers', 'one_answer', 'pipeline', 'tables', 'values'],
  'text': ['encodings', 'loader', 'memory', 'readers', 'toolkit'],
}
foreach name, parts : suites
  sources = []
  foreach part : parts
    sources += name / part + '.cpp'
  endforeach
  suite = executable(
    name + '-tests',
    sources,
    link_with: [runner, support],
    link_whole: name in ['text'] ? counting : [],
    kwargs: test_settings,
  )
  test(name, suite, env: {'MILLRACE_SHARED': shared}, timeout: 900)
endforeach

script_env = {'MILLRACE': command.full_path(), 'MILLRACE_SHARED': shared}
if meson.is_cross_build()
  script_env += {'MILLRACE_RUNNER': windows ? 'wine' : 'qemu-aarch64 -L /usr/aarch64-linux-gnu'}
endif
scripts = ['command', 'formats']
if get_option('examples')
  script_env += {'MILLRACE_EXAMPLES': examples_folder}
  scripts += ['examples', 'service']
endif
foreach name : scripts
  test(name, python, args: ['-B', files('scripts' / name + '_test.py')], env: script_env, timeout: 900)
endforeach

# The sanitizer and cross builds would only repeat this.
if not meson.is_cross_build() and not sanitized
  test('guard', python, args: ['-B', files('scripts/guard_test.py'), cpp.cmd_array()[-1]], timeout: 300)
endif
