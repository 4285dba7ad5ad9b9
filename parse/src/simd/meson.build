kernel_sources += files('instruction_set.cpp') # It needs the kernels' flags, which say what is built.
if host_machine.cpu_family() == 'aarch64' # With flags that allow SVE, Highway would prefer it to NEON.
  kernel_args += ['-DHWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)']
endif
