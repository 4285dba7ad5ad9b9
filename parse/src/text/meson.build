parse_sources += files(
  'base64.cpp',
  'encoding.cpp',
  'json_text.cpp',
  'natural_less.cpp',
  'parse_as.cpp',
  'parse_error.cpp',
  'text_buffer.cpp',
)
kernel_sources += files('utf8.cpp')
if windows
  parse_sources += files('decoder_windows.cpp')
else
  parse_sources += files('decoder_iconv.cpp')
  parse_system_deps += dependency('iconv')
endif
