#include "native.hpp"

#include <millrace/version.h>

PyMODINIT_FUNC PyInit__native() { // NOLINT(readability-identifier-naming): Python's rule
    using namespace native;
    static PyModuleDef definition{
        PyModuleDef_HEAD_INIT, "millrace._native", nullptr, -1, nullptr, nullptr, nullptr, nullptr, nullptr};
    owned module{PyModule_Create(&definition)};
    if (!module || PyModule_AddStringConstant(module.get(), "version", MILLRACE_VERSION) != 0) return nullptr;
    for (PyMethodDef* share : {mailbox_functions, handle_functions, call_functions, table_functions, arrow_functions}) {
        if (PyModule_AddFunctions(module.get(), share) != 0) return nullptr;
    }
    return module.release();
}
