suites += {'csv': files(
  'bad_rows.cpp',
  'dialects.cpp',
  'errors.cpp',
  'grammars.cpp',
  'headers.cpp',
  'hints.cpp',
  'kernels.cpp',
  'layouts.cpp',
  'marks.cpp',
  'one_answer.cpp',
  'options.cpp',
  'wrapped_tables.cpp',
)}
scripts += 'dumps'
if not meson.is_cross_build() and not sanitized # It watches the command's memory.
  scripts += 'growth'
endif
