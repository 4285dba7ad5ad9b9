suites += {'runtime': files('cancels.cpp', 'channels.cpp', 'conflicts.cpp', 'depth.cpp', 'dumps.cpp', 'executor.cpp', 'interop.cpp', 'jobs.cpp', 'loops.cpp', 'monitor.cpp', 'races.cpp', 'scopes.cpp', 'signalling.cpp', 'tasks.cpp', 'time.cpp', 'waiting.cpp', 'work_queue.cpp')}

if not meson.is_cross_build() and not sanitized
  test(
    'dump',
    python,
    args: ['-B', files('../scripts/dump_test.py'), cpp.cmd_array()[-1]],
    env: {'MILLRACE_BUILD': meson.project_build_root()},
    depends: runtime_layer,
    timeout: 300,
  )
endif
