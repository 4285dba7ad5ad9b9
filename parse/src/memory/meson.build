parse_sources += files(
  'charging.cpp',
  'column_arena.cpp',
  'generation.cpp',
  'mapped_memory.cpp',
  'pooled_bytes.cpp',
  'thread_shard.cpp',
)
