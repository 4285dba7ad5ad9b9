runtime_sources += files('memory_account.cpp', 'memory_budget.cpp')
