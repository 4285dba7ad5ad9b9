# The concurrent code once more, over the explorer's atomics.
explored_settings = {
  'cpp_args': '-DMILLRACE_SYNC_SEAM="interleaving/seam.hpp"',
  'include_directories': [include_directories('..'), public_includes, runtime_internals, io_internals, parse_internals],
  'dependencies': [threads, catch2],
  'override_options': ['optimization=0', 'unity=on', 'unity_size=60'],
}
explored_sources = [runtime_sources, files('../../io/src/io_error.cpp', '../../io/src/source/file_mark.cpp', '../../io/src/source/option_wording.cpp', '../../io/src/source/input.cpp')]
foreach name : [
  'flow/read/budget', 'flow/read/byte_range', 'flow/read/feed', 'flow/read/stored_lines', 'flow/read/transcoder', 'formats/preview',
  'flow/resume/position', 'flow/resume/resume_feed', 'flow/resume/stored_fields', 'flow/resume/earlier_marks',
  'loader/file_registry', 'loader/runners', 'loader/shared_files',
  'memory/charging', 'memory/mapped_memory', 'memory/pooled_bytes', 'memory/thread_shard',
  'text/decoder_iconv', 'text/encoding', 'text/text_buffer',
]
  explored_sources += files('../../parse/src' / name + '.cpp')
endforeach

interleaving = executable(
  'interleaving-tests',
  ['cancels.cpp', 'channels.cpp', 'explorer.cpp', 'forks.cpp', 'loader.cpp', 'locks.cpp', 'pipeline.cpp', 'scenarios.cpp', 'timers.cpp'],
  link_with: [runner, static_library('explored', explored_sources, kwargs: explored_settings)],
  kwargs: explored_settings,
)
test('interleaving', interleaving, timeout: 900)
