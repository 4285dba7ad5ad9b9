catch2 = cpp.has_header('catch2/catch.hpp') ? [] : dependency('catch2', version: '>= 3')
python = find_program('python3')
shared = meson.project_source_root() / '../shared'
sanitized = get_option('b_sanitize') != 'none'
# Unoptimised, which builds fastest and is where g++ makes every coroutine transfer a call.
test_settings = {
  'cpp_args': io_args + ['-DMILLRACE_CORPUS="@0@"'.format(meson.current_source_dir() / 'fuzz/corpus')],
  'include_directories': [include_directories('.'), runtime_internals, io_internals, parse_internals],
  'dependencies': [layers_dep, catch2],
  'override_options': ['optimization=0'] + joined,
}
runner = static_library('runner', 'support/main.cpp', kwargs: test_settings + {'dependencies': catch2})
support = static_library('support', 'support/backends.cpp', 'support/outcome.cpp', 'support/support.cpp', kwargs: test_settings)
# It replaces operator new, which would hide some mistakes from AddressSanitizer, so few suites have it.
counting = static_library('counting', 'support/allocations.cpp', kwargs: test_settings)

counting_settings = {'link_whole': counting}
if get_option('b_sanitize') == 'thread' # Only its shared runtime lets operator new be replaced.
  runtime_file = run_command(cpp.cmd_array(), '-print-file-name=libclang_rt.tsan-@0@.so'.format(host_machine.cpu_family()), check: true)
  counting_settings += {'link_args': '-shared-libsan', 'build_rpath': import('fs').parent(runtime_file.stdout().strip())}
endif

# Each folder adds its sources here, and its tests of the command to `scripts`.
suites = {}
scripts = ['command']
folders = ['runtime', 'properties', 'io', 'simulation', 'sources', 'text', 'flow', 'writing', 'structs', 'bindings'] + (meson.is_cross_build() ? [] : ['faults'])
if get_option('b_sanitize') != 'thread' # These test what one thread does with one block.
  scripts += 'formats'
  folders += ['values', 'table', 'csv', 'jsonl', 'logs'] + (meson.is_cross_build() ? [] : ['fuzz'])
endif
foreach folder : folders
  subdir(folder)
endforeach
foreach name, sources : suites
  suite = executable(
    name + '-tests',
    sources,
    link_with: [runner, support],
    kwargs: test_settings + (name in ['faults', 'text'] ? counting_settings : {}) + (name == 'fuzz' ? with_simdjson : {}),
  )
  test(name, suite, env: {'MILLRACE_SHARED': shared}, timeout: 900)
endforeach

# The explorer runs one thread at a time, so TSan would see nothing.
if linux and not meson.is_cross_build() and get_option('b_sanitize') != 'thread'
  subdir('interleaving')
endif

if get_option('fuzz')
  executable('fuzzer', 'fuzz/entry.cpp', fuzz_targets, 'support/outcome.cpp', link_args: '-fsanitize=fuzzer', kwargs: test_settings + with_simdjson + {'override_options': joined})
endif

script_env = {'MILLRACE': command.full_path(), 'MILLRACE_BUILD': meson.project_build_root(), 'MILLRACE_SHARED': shared}
if meson.is_cross_build()
  script_env += {'MILLRACE_RUNNER': windows ? 'wine' : 'qemu-aarch64 -L /usr/aarch64-linux-gnu'}
endif
if sanitized
  script_env += {'MILLRACE_SANITIZED': '1'}
endif
if get_option('examples')
  script_env += {'MILLRACE_EXAMPLES': examples_folder}
  scripts += ['examples', 'service', 'waits_examples']
endif
if not meson.is_cross_build() and not sanitized
  scripts += 'reference'
endif
foreach name : scripts
  test(name, python, args: ['-B', files('scripts' / name + '_test.py')], env: script_env, timeout: 900)
endforeach

# The sanitizer and cross builds would only repeat the first, and upset the memory that the others watch.
if not meson.is_cross_build() and not sanitized
  test('guard', python, args: ['-B', files('scripts/guard_test.py'), cpp.cmd_array()[-1]], env: script_env, timeout: 300)
  test('shapes', python, args: ['-B', files('scripts/shapes_test.py')], env: script_env, timeout: 900)
  executable('soak', 'soak.cpp', dependencies: millrace_dep, override_options: ['optimization=0'])
endif
