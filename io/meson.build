io_includes = include_directories('include')
io_internals = include_directories('src')

io_sources = files('src/context.cpp', 'src/descriptor.cpp', 'src/handle.cpp', 'src/io_error.cpp', 'src/operation.cpp', 'src/trace.cpp')
io_sources += files('src/file/cache.cpp', 'src/file/file.cpp', 'src/file/file_version.cpp', 'src/file/names.cpp', 'src/signals/signal_set.cpp')
io_sources += files('src/net/addresses.cpp', 'src/net/buffered_reader.cpp', 'src/net/serve.cpp', 'src/net/socket_handle.cpp', 'src/net/sockets.cpp')
io_sources += files('src/net/system_socket.cpp', 'src/net/tcp.cpp', 'src/net/udp.cpp', 'src/net/unix.cpp')
subdir('src/backend/simulated')
io_args = []
io_system_deps = []

boost_version = cpp.has_header('boost/version.hpp') ? cpp.get_define('BOOST_VERSION', prefix: '#include <boost/version.hpp>').to_int() : 0
if boost_version < 107900
  error('Millrace needs the headers of Boost 1.79 or newer, and found @0@. ./dev build gets them.'.format(boost_version == 0 ? 'none' : '1.@0@'.format(boost_version / 100 % 1000)))
endif
if windows
  io_sources += files('src/native_windows.cpp')
  winsock = ['ws2_32', 'mswsock']
  foreach name : winsock
    io_system_deps += cpp.find_library(name)
  endforeach
else
  io_sources += files('src/native_posix.cpp')
endif
liburing = dependency('liburing', version: '>= 2.3', required: linux ? get_option('uring') : false)
if linux and liburing.found()
  io_sources += files('src/backend/uring/entries.cpp', 'src/backend/uring/ring.cpp', 'src/backend/uring/uring_backend.cpp')
  io_system_deps += liburing
  io_args += '-DMILLRACE_HAS_URING'
endif
openssl = dependency('openssl', version: '>= 1.1.1', required: get_option('tls'))
tls_sources = files('src/tls/stream.cpp')
if openssl.found()
  tls_sources += files('src/tls/context.cpp', 'src/tls/engine.cpp')
  io_system_deps += openssl
  io_args += '-DMILLRACE_HAS_TLS'
else
  tls_sources += files('src/tls/absent.cpp')
endif

io_settings = layer_settings + {
  'cpp_args': io_args,
  'include_directories': [runtime_includes, io_includes, io_internals],
  'dependencies': [threads, io_system_deps],
}
# It renames Asio's namespace, so it never joins a unity build.
asio_backend = static_library('millrace-asio', 'src/backend/asio/asio_backend.cpp', kwargs: io_settings)
# Apart too, so that a program that uses no TLS does not load OpenSSL.
tls = static_library('millrace-tls', tls_sources, kwargs: io_settings)
io_apart = [asio_backend.extract_all_objects(recursive: false), tls.extract_all_objects(recursive: false)]
io_layer = static_library('millrace-io', io_sources, objects: io_apart, kwargs: io_settings)

# Sources, sinks and compression use the internals above, but belong to the third library.
if builds_all
  streams_sources = []
  streams_system_deps = []
  foreach folder : ['codec', 'sink', 'source']
    subdir('src' / folder)
  endforeach
  streams_settings = io_settings + {'cpp_args': io_args, 'dependencies': [threads, streams_system_deps]}
  streams_layer = static_library('millrace-streams', streams_sources, kwargs: streams_settings)
endif
