io_tests = files('buffered_reader.cpp', 'descriptors.cpp', 'files.cpp', 'interrupted.cpp', 'network.cpp', 'paused_readers.cpp', 'serve.cpp')
io_tests += files('signals.cpp', 'sockets.cpp', 'timers.cpp', 'tls.cpp', 'udp.cpp')
suites += {'io': io_tests}
suites += {'asio': files('asio.cpp')} # Joined with the others, it makes g++ 14.2 crash.

libcurl = dependency('libcurl', required: false)
if libcurl.found()
  curl_settings = test_settings + {'dependencies': [layers_dep, catch2, libcurl]}
  test('curl', executable('curl-tests', 'curl_multi.cpp', link_with: [runner, support], kwargs: curl_settings), timeout: 300)
else
  message('SKIPPED: the test of libcurl needs its headers')
endif

if openssl.found() and not meson.is_cross_build()
  executable('tls-peer', 'tls_peer.cpp', kwargs: test_settings)
  scripts += get_option('examples') ? ['tls', 'ingest'] : ['tls']
endif
