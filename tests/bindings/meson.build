suites += {'bindings': files('c_interface.cpp')}
