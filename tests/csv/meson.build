suites += {'csv': files(
  'bad_rows.cpp',
  'dialects.cpp',
  'errors.cpp',
  'grammars.cpp',
  'headers.cpp',
  'kernels.cpp',
  'marks.cpp',
  'one_answer.cpp',
  'options.cpp',
)}
scripts += 'dumps'
