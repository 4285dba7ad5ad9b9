runtime_sources += files(
  'arena.cpp',
  'blocking_pool.cpp',
  'executor.cpp',
  'finding.cpp',
  'fork_stack.cpp',
  'platform.cpp',
  'ranges.cpp',
  'scheduler.cpp',
  'simulated.cpp',
  'this_worker.cpp',
  'worker.cpp',
)
