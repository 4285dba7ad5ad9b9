io_sources += files('gzip_codec.cpp', 'inflate.cpp', 'zstd_codec.cpp')

foreach format, package : {'gzip': 'libisal', 'zstd': 'libzstd'}
  found = dependency(package, required: get_option(format))
  if found.found()
    io_system_deps += found
    io_args += '-DMILLRACE_HAS_' + format.to_upper()
  endif
endforeach
