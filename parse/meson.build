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

parse_sources = []
kernel_sources = []
foreach folder : ['memory', 'simd', 'text', 'values', 'values/print', 'table', 'infer', 'formats', 'reports', 'flow', 'loader', 'bindings']
  subdir('src' / folder)
endforeach

parse_settings = layer_settings + {
  'include_directories': [runtime_includes, io_includes, parse_includes, parse_internals],
  'dependencies': [threads, parse_system_deps],
}
# Each includes itself for every instruction set, so they never join a unity build.
kernels = static_library(
  'millrace-kernels',
  kernel_sources,
  cpp_args: kernel_args,
  kwargs: parse_settings + {'override_options': ['cpp_std=c++20', 'unity=off']},
)
layers_checked = custom_target(
  'layers',
  command: [find_program('python3'), files('check_layers.py'), meson.current_source_dir() / 'src', '@OUTPUT@'],
  output: 'layers_checked.h',
  build_always_stale: true,
)
parse_layer = static_library('millrace-parse', parse_sources, layers_checked, objects: kernels.extract_all_objects(recursive: false), kwargs: parse_settings)
