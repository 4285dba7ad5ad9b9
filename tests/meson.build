if not cpp.has_header('catch2/catch.hpp')
  catch2 = dependency('catch2')
else
  catch2 = []
endif
python = find_program('python3')
shared = meson.project_source_root() / '../shared'
test_includes = [include_directories('.'), runtime_internals, io_internals, parse_internals]

# Unoptimised, which builds fastest and is where g++ makes every coroutine transfer a call.
test_settings = {'cpp_args': io_args, 'include_directories': test_includes, 'override_options': ['optimization=0']}
support = static_library('support', 'support/main.cpp', 'support/support.cpp', dependencies: [layers_dep, catch2], kwargs: test_settings)

suites = {
  'runtime': ['runtime/deque.cpp', 'runtime/executor.cpp', 'runtime/jobs.cpp', 'runtime/loops.cpp', 'runtime/tasks.cpp', 'runtime/waiting.cpp'],
  'parse': ['parse/errors.cpp', 'parse/kernels.cpp', 'parse/numbers.cpp', 'parse/one_answer.cpp', 'parse/pipeline.cpp', 'parse/tables.cpp'],
}
suites += {'io': ['io/asio.cpp', 'io/backends.cpp', 'io/files.cpp', 'io/network.cpp', 'io/timers.cpp'] + (windows ? [] : ['io/simulation.cpp'])}
foreach name, sources : suites
  suite = executable(name + '-tests', sources, link_with: support, dependencies: [layers_dep, catch2], kwargs: test_settings)
  test(name, suite, env: {'MILLRACE_SHARED': shared}, timeout: 900)
endforeach

script_env = {'MILLRACE': command.full_path(), 'MILLRACE_SHARED': shared}
if meson.is_cross_build()
  script_env += {'MILLRACE_RUNNER': windows ? 'wine' : 'qemu-aarch64 -L /usr/aarch64-linux-gnu'}
endif
foreach name : ['command']
  test(name, python, args: ['-B', files('scripts' / name + '_test.py')], env: script_env, depends: command, timeout: 900)
endforeach

if get_option('examples')
  service = examples['http_service']
  test(
    'service',
    python,
    args: ['-B', files('scripts/service_test.py')],
    env: script_env + {'MILLRACE_SERVICE': service.full_path()},
    depends: service,
    timeout: 900,
  )
endif

# The sanitizer and cross builds would only repeat these.
if not meson.is_cross_build() and get_option('b_sanitize') == 'none'
  test('guard', python, args: ['-B', files('scripts/guard_test.py'), cpp.cmd_array()[-1]], timeout: 300)
endif
