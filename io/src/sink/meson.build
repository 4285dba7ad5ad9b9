streams_sources += files('appending_output.cpp', 'file_sink.cpp', 'sink.cpp', 'staged_file.cpp')
streams_sources += files(windows ? 'file_calls_windows.cpp' : 'file_calls_posix.cpp')
