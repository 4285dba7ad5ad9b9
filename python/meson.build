interpreter = import('python').find_installation(pure: false)
interpreter.extension_module(
  '_native',
  'native.cpp',
  dependencies: [millrace_dep, interpreter.dependency()],
  subdir: 'millrace',
  install: true,
)
interpreter.install_sources(
  'millrace/__init__.py',
  'millrace/_errors.py',
  'millrace/_native.pyi',
  'millrace/_options.py',
  'millrace/dask.py',
  'millrace/py.typed',
  subdir: 'millrace',
)
