# The reference for JSON.
with_simdjson = {'dependencies': [layers_dep, catch2, dependency('simdjson')]}
# The suite replays the corpus through these, and the fuzzer searches with them.
fuzz_targets = files('json.cpp', 'logs.cpp', 'spellings.cpp', 'targets.cpp')
suites += {'fuzz': fuzz_targets + files('json_documents.cpp', 'replay.cpp')}
