project(
  'millrace',
  'cpp',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: ['cpp_std=c++20', 'buildtype=release', 'warning_level=2', 'default_library=static'],
)

cpp = meson.get_compiler('cpp')
windows = host_machine.system() == 'windows'
linux = host_machine.system() == 'linux'
is_shared = get_option('default_library') != 'static'
# A wheel holds the Python package alone, and a subproject's static library is linked into its parent.
installs = not get_option('python') and not meson.is_subproject()

add_project_arguments(
  cpp.get_supported_arguments('-Wshadow', '-Wconversion', '-Wno-sign-conversion', '-fno-semantic-interposition'),
  language: 'cpp',
)
if cpp.get_id() == 'gcc'
  add_project_arguments('-Wno-subobject-linkage', language: 'cpp') # It mistakes joined sources for headers.
endif
if get_option('assertions')
  add_project_arguments('-DMILLRACE_CHECK_INVARIANTS', '-D_GLIBCXX_ASSERTIONS', language: 'cpp')
endif
if windows
  add_project_arguments('-D_WIN32_WINNT=0x0A00', '-DWIN32_LEAN_AND_MEAN', '-DNOMINMAX', language: 'cpp')
endif

# Joining the sources of each target halves the time of a build, so file-local names must be unique in a target.
# meson 1.0 miscounts the objects of a library whose number of sources is a multiple of this size.
joined = ['unity=on', 'unity_size=23']
# For programs whose work the library does.
built_quickly = joined + ['optimization=' + (get_option('optimization') in ['2', '3'] ? '1' : '0')]

# Each layer is an internal library that sees only the include roots below it.
layer_settings = {
  'gnu_symbol_visibility': 'inlineshidden',
  'pic': true,
  'implicit_include_directories': false,
  'override_options': ['cpp_std=c++20'] + joined,
}
builds_io = get_option('layers') != 'runtime'
builds_all = get_option('layers') == 'all'
foreach part : ['python', 'examples', 'bench', 'tests']
  assert(builds_all or not get_option(part), part + ' needs all three libraries: leave out -Dlayers')
endforeach

subdir('runtime')
parts = [{
  'name': 'millrace-runtime',
  'target': 'runtime',
  'description': 'C++20 coroutines on a work-stealing executor, with timers and channels',
  'from': [runtime_layer],
  'includes': [runtime_includes],
  'needs': [],
  'plain_needs': [],
}]
header_roots = ['runtime/base', 'runtime']
if builds_io
  subdir('io')
  parts += {
    'name': 'millrace-io',
    'target': 'io',
    'description': 'Files, sockets and TLS for the coroutines of millrace-runtime',
    'from': [io_layer],
    'includes': [io_includes],
    'needs': io_system_deps,
    'plain_needs': windows ? winsock : [],
  }
  header_roots += 'io'
endif
if builds_all
  subdir('parse')
  parts += {
    'name': 'millrace',
    'target': 'millrace',
    'description': 'A C++20 coroutine runtime that turns text into typed data',
    'from': [streams_layer, parse_layer],
    'includes': [parse_includes],
    'needs': streams_system_deps + parse_system_deps,
    'plain_needs': codec_libraries['bzip2'].found() ? ['bz2'] : [],
  }
  header_roots += 'parse'
endif

# The libraries that users link, each on top of those before it.
layers = []
below = []
public_includes = []
foreach part : parts
  objects = []
  foreach each : part['from']
    objects += each.extract_all_objects(recursive: true)
  endforeach
  made = library(
    part['name'],
    objects: objects,
    link_with: below,
    dependencies: [threads, part['needs']],
    version: meson.project_version(),
    install: installs or is_shared,
    install_rpath: is_shared ? '$ORIGIN' : '',
  )
  layers += part + {'library': made, 'below': below}
  below = [made] + below
  public_includes += part['includes']
  millrace_dep = declare_dependency(link_with: below, include_directories: public_includes, dependencies: threads)
  meson.override_dependency(part['name'], millrace_dep)
endforeach

if installs
  subdir('packaging')
endif
if builds_all and not meson.is_subproject()
  # The same code with its hidden symbols in reach, for the tests and the benchmarks.
  layers_dep = declare_dependency(
    link_with: [parse_layer, streams_layer, io_layer, runtime_layer],
    include_directories: public_includes,
    dependencies: [threads, io_system_deps, streams_system_deps, parse_system_deps],
  )
  examples_include = include_directories('examples')
  if installs or get_option('tests')
    subdir('cli')
  endif
  foreach part : ['python', 'examples', 'bench', 'tests']
    if get_option(part)
      subdir(part)
    endif
  endforeach
endif
