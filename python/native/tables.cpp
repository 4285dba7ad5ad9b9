// These functions inspect a loaded table.

#include "handle.hpp"

#include <string_view>

namespace native {
namespace {

PyObject* shape(PyObject* /*module*/, PyObject* capsule) {
    handle* self = nullptr;
    if (to_handle(capsule, &self) == 0) return nullptr;
    const millrace_shape counts = millrace_loaded_shape(self->reader);
    return Py_BuildValue("nnn", counts.rows, counts.batches, counts.rejects);
}

PyObject* columns(PyObject* /*module*/, PyObject* capsule) {
    handle* self = nullptr;
    owned all{PyList_New(0)};
    if (!all || to_handle(capsule, &self) == 0) return nullptr;
    const std::size_t count = millrace_loaded_shape(self->reader).columns;
    for (std::size_t index = 0; index < count; ++index) {
        const millrace_column each = millrace_loaded_column(self->reader, index);
        if (each.name == nullptr) return PyErr_NoMemory();
        if (!append(all, Py_BuildValue("s#s", each.name, each.name_bytes, each.type))) return nullptr;
    }
    return all.release();
}

PyObject* rejects(PyObject* /*module*/, PyObject* capsule) {
    handle* self = nullptr;
    owned all{PyList_New(0)};
    if (!all || to_handle(capsule, &self) == 0) return nullptr;
    // The bad values of one record share its text. A copy for each value would take quadratic room.
    std::string_view record;
    owned text;
    for (std::size_t index = 0;; ++index) {
        const millrace_error bad = millrace_reject(self->reader, index);
        if (bad.message == nullptr) return all.release();
        const std::string_view raw{bad.raw, bad.raw_bytes};
        const bool is_same = raw.size() == record.size() && (raw.data() == record.data() || raw == record);
        if (!text || !is_same) {
            record = raw;
            text.reset(PyUnicode_DecodeUTF8(bad.raw, static_cast<Py_ssize_t>(bad.raw_bytes), "backslashreplace"));
        }
        if (!text || !append(all, fault_fields(bad, text.get()))) return nullptr;
    }
}

PyObject* position(PyObject* /*module*/, PyObject* capsule) {
    handle* self = nullptr;
    if (to_handle(capsule, &self) == 0) return nullptr;
    const char* const text = millrace_position(self->reader);
    return text != nullptr ? PyUnicode_FromString(text) : PyErr_NoMemory();
}

template <auto Display>
PyObject* display(PyObject* /*module*/, PyObject* arguments) {
    handle* self = nullptr;
    Py_ssize_t rows = 0;
    Py_ssize_t width = 0;
    if (PyArg_ParseTuple(arguments, "O&nn", to_handle, &self, &rows, &width) == 0) return nullptr;
    const char* const text = Display(self->reader, static_cast<std::size_t>(rows), static_cast<std::size_t>(width));
    return text != nullptr ? PyUnicode_FromString(text) : PyErr_NoMemory();
}

PyObject* slice(PyObject* /*module*/, PyObject* arguments) {
    handle* self = nullptr;
    Py_ssize_t first = 0;
    Py_ssize_t count = 0;
    if (PyArg_ParseTuple(arguments, "O&nn", to_handle, &self, &first, &count) == 0) return nullptr;
    return wrap(millrace_slice(self->reader, static_cast<std::size_t>(first), static_cast<std::size_t>(count)));
}

} // namespace

PyMethodDef table_functions[] = {
    {"shape", shape, METH_O, nullptr},
    {"columns", columns, METH_O, nullptr},
    {"rejects", rejects, METH_O, nullptr},
    {"position", position, METH_O, nullptr},
    {"display_as_text", display<millrace_display_as_text>, METH_VARARGS, nullptr},
    {"display_as_html", display<millrace_display_as_html>, METH_VARARGS, nullptr},
    {"slice", slice, METH_VARARGS, nullptr},
    {},
};

} // namespace native
