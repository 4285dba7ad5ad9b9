interpreter = import('python').find_installation(pure: false)
native_sources = []
foreach name : ['arrow', 'calls', 'doorbell', 'handle', 'interrupts', 'live_stream', 'mailbox', 'module', 'parking_stream', 'tables']
  native_sources += files('native' / name + '.cpp')
endforeach
interpreter.extension_module(
  '_native',
  native_sources,
  dependencies: [millrace_dep, interpreter.dependency()],
  # It exports its entry point alone, so that it cannot clash with another copy of the library.
  link_args: cpp.get_supported_link_arguments('-Wl,--exclude-libs,ALL'),
  override_options: joined,
  subdir: 'millrace',
  install: true,
)
install_subdir('millrace', install_dir: interpreter.get_install_dir(), exclude_directories: '__pycache__', install_tag: 'python-runtime')
