// This file implements Arrow's PyCapsule interface.

#include "handle.hpp"
#include "live_stream.hpp"

#include <cerrno>

namespace native {
namespace {

template <class Exported>
void free_exported(PyObject* capsule) {
    auto* exported = static_cast<Exported*>(PyCapsule_GetPointer(capsule, PyCapsule_GetName(capsule)));
    if (exported->release != nullptr) exported->release(exported);
    PyMem_Free(exported);
}

/// `fill` returns zero on success. A table fails only for lack of memory, or for a name that Arrow cannot take.
template <class Exported, class Fill>
PyObject* exported_capsule(const char* name, const handle& rows, Fill fill) {
    auto* exported = static_cast<Exported*>(PyMem_Calloc(1, sizeof(Exported)));
    owned capsule{exported != nullptr ? PyCapsule_New(exported, name, free_exported<Exported>) : nullptr};
    if (!capsule) {
        PyMem_Free(exported);
        return PyErr_NoMemory();
    }
    const int code = fill(exported);
    if (code == 0) return capsule.release();
    return code == ENOMEM ? PyErr_NoMemory() : raise_error(rows.reader, millrace_usage_error);
}

PyObject* schema_capsule(PyObject* /*module*/, PyObject* capsule) {
    handle* rows = nullptr;
    if (to_handle(capsule, &rows) == 0) return nullptr;
    return exported_capsule<ArrowSchema>("arrow_schema", *rows,
                                         [&](ArrowSchema* out) { return export_schema(rows->reader, out); });
}

PyObject* array_capsule(PyObject* /*module*/, PyObject* capsule) {
    handle* rows = nullptr;
    if (to_handle(capsule, &rows) == 0) return nullptr;
    return exported_capsule<ArrowArray>("arrow_array", *rows,
                                        [&](ArrowArray* out) { return export_array(rows->reader, out); });
}

/// Other threads may use the table meanwhile, so the call gets a reader of its own.
int export_views_without_gil(millrace_reader* rows, ArrowArrayStream* out) {
    millrace_reader* const own = millrace_slice(rows, 0, SIZE_MAX);
    if (own == nullptr) return millrace_out_of_memory;
    const int status = without_gil([&] { return millrace_export_views(own, out); });
    millrace_close(own);
    // On failure, exporting plain strings either works or reports the fault.
    return status == millrace_ok ? status : millrace_export(rows, out);
}

template <auto Export>
PyObject* stream_capsule(PyObject* /*module*/, PyObject* capsule) {
    handle* rows = nullptr;
    if (to_handle(capsule, &rows) == 0) return nullptr;
    return exported_capsule<ArrowArrayStream>("arrow_array_stream", *rows, [&](ArrowArrayStream* out) {
        const int status = Export(rows->reader, out);
        return status == millrace_out_of_memory ? ENOMEM : status;
    });
}

PyObject* live_stream_capsule(PyObject* /*module*/, PyObject* arguments) {
    PyObject* columns = nullptr;
    PyObject* reading = nullptr;
    PyObject* pull = nullptr;
    handle* rows = nullptr;
    handle* source = nullptr;
    if (PyArg_ParseTuple(arguments, "OOO", &columns, &reading, &pull) == 0 || to_handle(columns, &rows) == 0 ||
        (reading != Py_None && to_handle(reading, &source) == 0))
        return nullptr;
    return exported_capsule<ArrowArrayStream>("arrow_array_stream", *rows, [&](ArrowArrayStream* out) {
        *out = live_stream(columns, reading, pull);
        return 0;
    });
}

} // namespace

PyMethodDef arrow_functions[] = {
    {"arrow_schema", schema_capsule, METH_O, nullptr},
    {"arrow_array", array_capsule, METH_O, nullptr},
    {"arrow_stream", stream_capsule<millrace_export>, METH_O, nullptr},
    {"arrow_stream_of_views", stream_capsule<export_views_without_gil>, METH_O, nullptr},
    {"live_stream", guarded<live_stream_capsule>, METH_VARARGS, nullptr},
    {},
};

} // namespace native
