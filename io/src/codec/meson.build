streams_sources += files(
  'bgzf.cpp',
  'bzip2_codec.cpp',
  'bzip2_cutter.cpp',
  'compressor.cpp',
  'gzip_codec.cpp',
  'inflate.cpp',
  'member_cutter.cpp',
  'parallel_inflater.cpp',
  'peeked_input.cpp',
  'signatures.cpp',
  'xz_codec.cpp',
  'zip_directory.cpp',
  'zip_end.cpp',
  'zip_records.cpp',
  'zstd_codec.cpp',
)

codec_libraries = {}
foreach format, package : {'gzip': 'libisal', 'zstd': 'libzstd', 'xz': 'liblzma'}
  codec_libraries += {format: dependency(package, required: get_option(format))}
endforeach
# Debian's libbz2 has no pkg-config file.
codec_libraries += {'bzip2': cpp.find_library('bz2', has_headers: 'bzlib.h', required: get_option('bzip2'))}
zip = get_option('zip').require(codec_libraries['gzip'].found(), error_message: 'zip needs the gzip feature, which inflates its members')
codec_libraries += {'zip': dependency('libzip', required: zip)}

foreach format, found : codec_libraries
  if found.found()
    streams_system_deps += found
    io_args += '-DMILLRACE_HAS_' + format.to_upper()
  endif
endforeach
