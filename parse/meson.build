parse_includes = include_directories('include')
parse_internals = include_directories('src')
cpp.has_header('fast_float/fast_float.h', required: true)

# With libhwy the kernels are built for several instruction sets and chosen at run time. A cross build
# has only Highway's headers, and uses the one set that its compiler flags allow.
highway = dependency('libhwy', required: not meson.is_cross_build())
parse_system_deps = [highway]
if highway.found() and host_machine.cpu_family() == 'x86_64'
  kernel_args = ['-DHWY_WANT_AVX3_DL', '-DHWY_DISABLED_TARGETS=(~(HWY_SSE4|HWY_AVX2|HWY_AVX3_DL|HWY_EMU128|HWY_SCALAR))']
else
  kernel_args = ['-DHWY_COMPILE_ONLY_STATIC']
endif

parse_sources = files(
  'src/core/convert/advice.cpp',
  'src/core/convert/column_writer.cpp',
  'src/core/convert/converter.cpp',
  'src/core/convert/raw_records.cpp',
  'src/core/convert/table_plan.cpp',
  'src/core/convert/times.cpp',
  'src/core/convert/values.cpp',
  'src/core/decode/encoding.cpp',
  'src/core/memory/column_arena.cpp',
  'src/core/memory/generation.cpp',
  'src/core/memory/pooled_bytes.cpp',
  'src/core/scan/field.cpp',
  'src/core/scan/guess.cpp',
  'src/core/scan/scanner.cpp',
  'src/core/shape/delimiter.cpp',
  'src/core/shape/infer.cpp',
  'src/core/shape/planner.cpp',
  'src/core/shape/sample.cpp',
  'src/core/shape/title.cpp',
  'src/core/stitch/block.cpp',
  'src/core/stitch/indexed_text.cpp',
  'src/core/stitch/stitcher.cpp',
  'src/core/table/batch.cpp',
  'src/core/table/schema.cpp',
  'src/core/text/base64.cpp',
  'src/core/text/natural_less.cpp',
  'src/core/text/parse_as.cpp',
  'src/interop/arrow.cpp',
  'src/interop/c_interface.cpp',
  'src/interop/named_options.cpp',
  'src/load/file_registry.cpp',
  'src/load/shared_files.cpp',
  'src/pipeline/feed.cpp',
  'src/pipeline/pipeline.cpp',
  'src/pipeline/stored_lines.cpp',
  'src/read/batch_reader.cpp',
  'src/read/fold.cpp',
  'src/read/parse_file.cpp',
  'src/read/read_table.cpp',
  'src/read/read_text.cpp',
  'src/read/session.cpp',
  'src/read/split_points.cpp',
  'src/read/table_pass.cpp',
)
if windows
  parse_sources += files('src/core/decode/decoder_windows.cpp')
else
  parse_sources += files('src/core/decode/decoder_iconv.cpp')
  parse_system_deps += dependency('iconv')
endif

parse_settings = layer_settings + {
  'include_directories': [runtime_includes, io_includes, parse_includes, parse_internals],
  'dependencies': [threads, parse_system_deps],
}
# It includes itself for each instruction set, so it never joins a unity build.
kernels = static_library('millrace-kernels', 'src/core/kernels/kernels.cpp', cpp_args: kernel_args, kwargs: parse_settings)
parse_layer = static_library('millrace-parse', parse_sources, objects: kernels.extract_all_objects(recursive: false), kwargs: parse_settings)
