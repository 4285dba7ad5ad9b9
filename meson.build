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
  add_project_arguments('-DMILLRACE_CHECK_INVARIANTS', language: 'cpp')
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
subdir('runtime')
subdir('io')
subdir('parse')

public_includes = [runtime_includes, io_includes, parse_includes]
system_deps = [threads, io_system_deps, parse_system_deps]
libmillrace = library(
  'millrace',
  objects: [
    runtime_layer.extract_all_objects(recursive: true),
    io_layer.extract_all_objects(recursive: true),
    parse_layer.extract_all_objects(recursive: true),
  ],
  dependencies: system_deps,
  version: meson.project_version(),
  install: installs or is_shared,
)
millrace_dep = declare_dependency(link_with: libmillrace, include_directories: public_includes, dependencies: threads)
meson.override_dependency('millrace', millrace_dep)

# The same code with its hidden symbols in reach, for the tests and the benchmarks.
layers_dep = declare_dependency(
  link_with: [parse_layer, io_layer, runtime_layer],
  include_directories: public_includes,
  dependencies: system_deps,
)

if installs
  subdir('packaging')
endif
if not meson.is_subproject()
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
