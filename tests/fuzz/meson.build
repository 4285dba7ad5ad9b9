# The reference for JSON.
with_simdjson = {'dependencies': [layers_dep, catch2, dependency('simdjson')]}
suites += {'fuzz': files('json.cpp', 'json_documents.cpp', 'logs.cpp', 'replay.cpp', 'spellings.cpp', 'targets.cpp')}
