#pragma once

// The C interface as Python functions. No worker ever takes the GIL: what one has to say is left in a
// handle or a mailbox, and a thread of Python's comes for it. Only a stream that is being written may take it.

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <millrace/millrace.h>

#include <memory>

namespace native {

struct dereference {
    void operator()(PyObject* object) const noexcept { Py_DECREF(object); }
};
using owned = std::unique_ptr<PyObject, dereference>;

/// Not a guard object: a daemon thread ends inside PyEval_RestoreThread, which must not unwind a destructor.
template <class Call>
auto without_gil(Call call) {
    PyThreadState* const state = PyEval_SaveThread();
    const auto value = call();
    PyEval_RestoreThread(state);
    return value;
}

/// Appends a new reference, which may be null after an error.
inline bool append(const owned& list, PyObject* item) {
    const owned kept{item};
    return kept && PyList_Append(list.get(), item) == 0;
}

/// Lets a function of the module throw std::bad_alloc.
template <PyCFunction Function>
PyObject* guarded(PyObject* module, PyObject* arguments) try {
    return Function(module, arguments);
} catch (const std::bad_alloc&) {
    return PyErr_NoMemory();
}

// Each file's share of the module.
extern PyMethodDef mailbox_functions[];
extern PyMethodDef handle_functions[];
extern PyMethodDef call_functions[];
extern PyMethodDef table_functions[];
extern PyMethodDef arrow_functions[];

} // namespace native
