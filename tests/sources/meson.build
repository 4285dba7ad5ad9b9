suites += {'sources': files('compression.cpp', 'follow.cpp', 'follow_again.cpp', 'listing.cpp', 'loader.cpp', 'ranged.cpp', 'sinks.cpp', 'trace.cpp', 'versions.cpp', 'watch.cpp')}
scripts += ['follow', 'trace', 'zip']

if linux and not meson.is_cross_build()
  sink_faults = executable(
    'sink-faults-tests',
    'sink_faults.cpp',
    link_with: [runner, support],
    link_args: '-Wl,--wrap=write,--wrap=pwrite64,--wrap=fsync,--wrap=close,--wrap=rename,--wrap=link',
    kwargs: test_settings,
  )
  test('sink-faults', sink_faults, timeout: 900)
endif
