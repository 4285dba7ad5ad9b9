examples_folder = meson.current_build_dir()

# Each C++ block in the README and the docs is compiled.
snippets = custom_target(
  'snippets',
  output: 'snippets.cpp',
  command: [find_program('python3'), files('../tools/snippets.py')],
  capture: true,
  build_always_stale: true,
)
if get_option('b_sanitize') == 'none'
  executable('snippets', snippets, dependencies: millrace_dep, override_options: ['optimization=0'])
endif

test('frame_loop', executable('frame_loop', 'frame_loop.cpp', dependencies: millrace_dep), timeout: 300)
executable('event_hub', 'event_hub.cpp', dependencies: millrace_dep, override_options: built_quickly)
executable('pooled_client', 'pooled_client.cpp', dependencies: millrace_dep, override_options: built_quickly)
executable('hot_reload', 'hot_reload.cpp', dependencies: millrace_dep, override_options: built_quickly)
executable('ingest', 'ingest.cpp', dependencies: millrace_dep, override_options: built_quickly)
executable('one_billion_rows', 'one_billion_rows.cpp', dependencies: millrace_dep)
executable('http_service', 'http_service.cpp', dependencies: millrace_dep, override_options: built_quickly)
