version_parts = meson.project_version().split('.')
configure_file(
  input: '../../version.h.in',
  output: 'version.h',
  configuration: {'major': version_parts[0], 'minor': version_parts[1], 'patch': version_parts[2]},
  install_dir: installs ? get_option('includedir') / 'millrace' : '',
)
