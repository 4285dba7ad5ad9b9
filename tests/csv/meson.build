suites += {'csv': files('dialects.cpp', 'errors.cpp', 'kernels.cpp', 'one_answer.cpp', 'options.cpp')}
