foreach root : header_roots
  install_subdir('..' / root / 'include/millrace', install_dir: get_option('includedir'), exclude_files: 'meson.build')
endforeach
install_data('millrace-gdb.py', install_dir: get_option('datadir') / 'millrace')

# A static library needs the C++ runtime, which a C compiler does not link by itself.
uses_libcxx = cpp.get_define('_LIBCPP_VERSION', prefix: '#include <cstddef>') != ''
standard_library = uses_libcxx ? 'c++' : 'stdc++'
cpp_runtime = is_shared ? [] : [standard_library, 'm']
runtime_flags = []
foreach name : cpp_runtime
  runtime_flags += '-l' + name
endforeach

cmake_layers = []
below = ''
foreach layer : layers
  import('pkgconfig').generate(
    layer['library'],
    description: layer['description'],
    libraries: [layer['below'], threads, runtime_flags],
  )

  # What a static library needs beside it: packages that pkg-config knows, and others by their names.
  modules = []
  foreach each : is_shared ? [] : layer['needs']
    if each.found() and each.type_name() == 'pkgconfig'
      modules += each.name()
    endif
  endforeach
  links = below == '' ? ['Threads::Threads'] + cpp_runtime : ['millrace::' + below]
  links += is_shared ? [] : layer['plain_needs']
  file = import('fs').name(layer['library'].full_path())
  cmake_layers += '_millrace_layer(@0@ "@1@" "@2@" "@3@")'.format(layer['target'], file, ';'.join(links), ';'.join(modules))
  below = layer['target']
endforeach

# From the CMake package's folder back to the prefix, so that an installation can be moved.
way_up = '../..'
foreach part : get_option('libdir').split('/')
  way_up = way_up / '..'
endforeach

foreach name : ['millrace-config', 'millrace-config-version']
  configure_file(
    input: name + '.cmake.in',
    output: name + '.cmake',
    format: 'cmake@',
    configuration: {
      'version': meson.project_version(),
      'includedir': get_option('includedir'),
      'way_up': way_up,
      'layers': '\n'.join(cmake_layers),
    },
    install_dir: get_option('libdir') / 'cmake/millrace',
  )
endforeach
