#pragma once

// This module offers the C interface as Python functions. No worker ever takes the GIL: a worker leaves its news in a
// handle or a mailbox, and a thread of Python's collects the news. Only a stream that is being written may take the
// GIL.

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <millrace/millrace.h>

#include <memory>

namespace native {

struct dereference {
    void operator()(PyObject* object) const noexcept { Py_DECREF(object); }
};
using owned = std::unique_ptr<PyObject, dereference>;

/// Runs `call` without the GIL. This is not a guard object, because a daemon thread ends inside PyEval_RestoreThread,
/// which must not unwind a destructor.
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

/// Wraps a function of the module, so that std::bad_alloc becomes MemoryError.
template <PyCFunction Function>
PyObject* guarded(PyObject* module, PyObject* arguments) try {
    return Function(module, arguments);
} catch (const std::bad_alloc&) {
    return PyErr_NoMemory();
}

// Each source file defines its share of the module's functions.
extern PyMethodDef mailbox_functions[];
extern PyMethodDef handle_functions[];
extern PyMethodDef call_functions[];
extern PyMethodDef table_functions[];
extern PyMethodDef arrow_functions[];

} // namespace native
