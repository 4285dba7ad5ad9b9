foreach root : ['runtime/base', 'runtime', 'io', 'parse']
  install_subdir('..' / root / 'include/millrace', install_dir: get_option('includedir'), exclude_files: 'meson.build')
endforeach
install_data('millrace-gdb.py', install_dir: get_option('datadir') / 'millrace')

# A static libmillrace needs the C++ runtime, which a C compiler does not link by itself.
uses_libcxx = cpp.get_define('_LIBCPP_VERSION', prefix: '#include <cstddef>') != ''
standard_library = uses_libcxx ? 'c++' : 'stdc++'
cpp_runtime = is_shared ? [] : [standard_library, 'm']
runtime_flags = []
foreach name : cpp_runtime
  runtime_flags += '-l' + name
endforeach

import('pkgconfig').generate(
  libmillrace,
  name: 'millrace',
  description: 'A C++20 coroutine runtime that turns files into typed data',
  libraries: [threads, runtime_flags],
)

# What a static libmillrace needs beside it.
modules = []
system_libraries = (windows and not is_shared ? winsock : []) + cpp_runtime
foreach each : is_shared ? [] : io_system_deps + parse_system_deps
  if each.found() and each.type_name() == 'pkgconfig'
    modules += each.name()
  endif
endforeach
if not is_shared and '-DMILLRACE_HAS_BZIP2' in io_args
  system_libraries += 'bz2' # It has no pkg-config file.
endif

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
      'library': import('fs').name(libmillrace.full_path()),
      'includedir': get_option('includedir'),
      'way_up': way_up,
      'modules': ' '.join(modules),
      'system_libraries': ' '.join(system_libraries),
    },
    install_dir: get_option('libdir') / 'cmake/millrace',
  )
endforeach
