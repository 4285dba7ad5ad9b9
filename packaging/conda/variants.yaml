python: ["3.11"]
cxx_compiler: [gxx]
cxx_compiler_version: ["14"]
c_stdlib: [sysroot]
# The first with the kernel headers of io_uring.
c_stdlib_version: ["2.34"]
