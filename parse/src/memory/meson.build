parse_sources += files(
  'charging.cpp',
  'column_arena.cpp',
  'fresh_pages.cpp',
  'generation.cpp',
  'mapped_memory.cpp',
  'page_choice.cpp',
  'pooled_bytes.cpp',
  'table_slab.cpp',
  'thread_shard.cpp',
)
