# Each C++ block in the README and the docs is a whole translation unit, and is compiled.
snippets = custom_target(
  'snippets',
  output: 'snippets.cpp',
  command: [find_program('python3'), files('../tools/snippets.py')],
  capture: true,
  build_always_stale: true,
)
executable('snippets', snippets, dependencies: millrace_dep, override_options: ['optimization=0'])

examples = {}
foreach name : ['frame_loop']
  examples += {name: executable(name, name + '.cpp', dependencies: millrace_dep)}
endforeach
examples += {
  'http_service': executable(
    'http_service',
    'http_service.cpp',
    dependencies: [statistics_dep, millrace_dep],
    override_options: ['optimization=1'],
  ),
}
test('frame_loop', examples['frame_loop'], timeout: 300)
