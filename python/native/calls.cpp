// These calls read and write, and pass on notices and progress. Only `wait` blocks. The other calls return False while
// they are pending.

#include "handle.hpp"
#include "interrupts.hpp"

#include <cstring>

namespace native {

PyObject* fault_fields(const millrace_error& fault, PyObject* raw) {
    PyObject* const message =
        PyUnicode_DecodeUTF8(fault.message, static_cast<Py_ssize_t>(std::strlen(fault.message)), "backslashreplace");
    PyObject* const path = fault.path != nullptr ? PyUnicode_DecodeFSDefault(fault.path) : Py_NewRef(Py_None);
    return Py_BuildValue("KKKONNzi", fault.line, fault.field, fault.offset, raw, message, path, fault.kind,
                         fault.error_number);
}

PyObject* raise_error(const millrace_reader* reader, int status) {
    const owned errors{PyImport_ImportModule("millrace._errors")};
    const owned fields{errors ? fault_fields(millrace_last_error(reader), Py_None) : nullptr};
    if (fields) Py_XDECREF(PyObject_CallMethod(errors.get(), "raise_for", "iO", status, fields.get()));
    return nullptr;
}

namespace {

PyObject* has_ended(const handle& self, int status) {
    if (status != millrace_ok && status != millrace_pending) return raise_error(self.reader, status);
    return PyBool_FromLong(status == millrace_ok ? 1 : 0);
}

PyObject* load(PyObject* /*module*/, PyObject* capsule) {
    handle* self = nullptr;
    return to_handle(capsule, &self) != 0 ? has_ended(*self, millrace_load(self->reader)) : nullptr;
}

/// Returns the next batch, or True after the last batch.
PyObject* next_batch(PyObject* /*module*/, PyObject* capsule) {
    handle* self = nullptr;
    if (to_handle(capsule, &self) == 0) return nullptr;
    millrace_reader* batch = nullptr;
    const int status = millrace_next(self->reader, &batch);
    return batch != nullptr ? wrap(batch) : has_ended(*self, status);
}

/// Fills a bytearray with split points. Its size is a whole number of points.
PyObject* split(PyObject* /*module*/, PyObject* arguments) {
    handle* self = nullptr;
    PyObject* bytes = nullptr;
    if (PyArg_ParseTuple(arguments, "O&Y", to_handle, &self, &bytes) == 0) return nullptr;
    auto* points = reinterpret_cast<millrace_split_point*>(PyByteArray_AsString(bytes));
    const std::size_t parts = static_cast<std::size_t>(PyByteArray_Size(bytes)) / sizeof *points - 1;
    return has_ended(*self, millrace_split(self->reader, parts, points));
}

PyObject* inspect(PyObject* /*module*/, PyObject* capsule) {
    handle* self = nullptr;
    return to_handle(capsule, &self) != 0 ? has_ended(*self, millrace_inspect(self->reader)) : nullptr;
}

PyObject* merge_plan(PyObject* /*module*/, PyObject* arguments) {
    handle* self = nullptr;
    const char* json = nullptr;
    if (PyArg_ParseTuple(arguments, "O&s", to_handle, &self, &json) == 0) return nullptr;
    const int status = millrace_merge_plan(self->reader, json);
    if (status != millrace_ok) return raise_error(self->reader, status);
    Py_RETURN_NONE;
}

PyObject* plan_text(PyObject* /*module*/, PyObject* capsule) {
    handle* self = nullptr;
    if (to_handle(capsule, &self) == 0) return nullptr;
    const char* const json = millrace_plan(self->reader);
    return json != nullptr ? PyUnicode_FromString(json) : PyErr_NoMemory();
}

/// Returns the name and the depth of each file. There is at least one file.
PyObject* list_files(PyObject* /*module*/, PyObject* capsule) {
    handle* self = nullptr;
    if (to_handle(capsule, &self) == 0) return nullptr;
    if (const int status = millrace_list(self->reader); status != millrace_ok) return has_ended(*self, status);
    owned names{PyList_New(0)};
    for (std::size_t index = 0; names; ++index) {
        const char* const name = millrace_listed_file(self->reader, index);
        if (name == nullptr) break;
        if (!append(names,
                    Py_BuildValue("Nn", PyUnicode_DecodeFSDefault(name), millrace_listed_depth(self->reader, index))))
            return nullptr;
    }
    return names.release();
}

PyObject* listing_takes(PyObject* /*module*/, PyObject* arguments) {
    const char* name = nullptr;
    int is_file = 0;
    const char* part = nullptr;
    if (PyArg_ParseTuple(arguments, "ypy", &name, &is_file, &part) == 0) return nullptr;
    return PyBool_FromLong(millrace_listing_takes(name, is_file, part));
}

PyObject* write_rows(PyObject* /*module*/, PyObject* arguments) {
    handle* self = nullptr;
    const char* path = nullptr;
    if (PyArg_ParseTuple(arguments, "O&y", to_handle, &self, &path) == 0) return nullptr;
    return has_ended(*self, millrace_write(self->reader, path));
}

PyObject* wait_for_news(PyObject* /*module*/, PyObject* capsule) {
    handle* self = nullptr;
    if (to_handle(capsule, &self) == 0) return nullptr;
    without_gil([self] { return self->bell->wait(); });
    if (!was_interrupted()) Py_RETURN_NONE;
    PyErr_SetNone(PyExc_KeyboardInterrupt);
    return nullptr;
}

PyObject* start_watching(PyObject* /*module*/, PyObject* /*none*/) {
    watch_interrupts();
    Py_RETURN_NONE;
}

PyObject* forward_news(PyObject* /*module*/, PyObject* arguments) {
    handle* self = nullptr;
    address to;
    if (PyArg_ParseTuple(arguments, "O&O&K", to_handle, &self, to_mailbox, &to.box, &to.token) == 0) return nullptr;
    self->bell->forward_to(std::move(to));
    Py_RETURN_NONE;
}

PyObject* take_progress(PyObject* /*module*/, PyObject* capsule) {
    handle* self = nullptr;
    owned reports{PyList_New(0)};
    if (!reports || to_handle(capsule, &self) == 0) return nullptr;
    for (const auto& [done, total] : self->bell->take_progress()) {
        if (!append(reports, Py_BuildValue("KK", done, total))) return nullptr;
    }
    return reports.release();
}

PyObject* next_notice(PyObject* /*module*/, PyObject* capsule) {
    handle* self = nullptr;
    return to_handle(capsule, &self) != 0 ? Py_BuildValue("z", millrace_next_notice(self->reader)) : nullptr;
}

} // namespace

PyMethodDef call_functions[] = {
    {"load", load, METH_O, nullptr},
    {"next", next_batch, METH_O, nullptr},
    {"split", split, METH_VARARGS, nullptr},
    {"inspect", inspect, METH_O, nullptr},
    {"merge_plan", merge_plan, METH_VARARGS, nullptr},
    {"plan", plan_text, METH_O, nullptr},
    {"list_files", list_files, METH_O, nullptr},
    {"listing_takes", listing_takes, METH_VARARGS, nullptr},
    {"write", write_rows, METH_VARARGS, nullptr},
    {"wait", wait_for_news, METH_O, nullptr},
    {"watch_interrupts", start_watching, METH_NOARGS, nullptr},
    {"forward", forward_news, METH_VARARGS, nullptr},
    {"take_progress", take_progress, METH_O, nullptr},
    {"next_notice", next_notice, METH_O, nullptr},
    {},
};

} // namespace native
