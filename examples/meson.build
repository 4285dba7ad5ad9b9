# Each C++ block in the README and the docs is a whole translation unit, and is compiled.
snippets = custom_target(
  'snippets',
  input: ['../README.md', '../docs/lifetimes.md', '../docs/tasks.md'],
  output: 'snippets.cpp',
  command: [find_program('python3'), files('../tools/snippets.py'), '@INPUT@'],
  capture: true,
)
executable('snippets', snippets, dependencies: millrace_dep, override_options: ['optimization=0'])

foreach name : ['frame_loop']
  test(name, executable(name, name + '.cpp', dependencies: millrace_dep), timeout: 300)
endforeach
