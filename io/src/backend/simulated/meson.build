io_sources += files(
  'simulated_backend.cpp',
  'simulated_network.cpp',
  'simulated_socket.cpp',
  'simulated_stream.cpp',
  'simulation.cpp',
)
