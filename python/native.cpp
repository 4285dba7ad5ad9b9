// The C interface as Python functions. Each call that reads releases the GIL.

#include <Python.h>

#include <millrace/millrace.h>
#include <millrace/version.h>

#include <cstring>
#include <memory>

namespace {

constexpr const char* reader_name = "millrace_reader";
constexpr const char* stream_name = "arrow_array_stream";

int to_reader(PyObject* capsule, void* reader) {
    return (*static_cast<void**>(reader) = PyCapsule_GetPointer(capsule, reader_name)) != nullptr ? 1 : 0;
}

template <class Call>
int without_gil(Call call) {
    PyThreadState* const state = PyEval_SaveThread();
    const int status = call();
    PyEval_RestoreThread(state);
    return status;
}

/// Raises the exception for `status`, which _errors.py chooses.
PyObject* raise_error(const millrace_reader* reader, int status) {
    const millrace_error error = millrace_last_error(reader);
    if (PyObject* errors = PyImport_ImportModule("millrace._errors")) {
        Py_XDECREF(PyObject_CallMethod(errors, "raise_for", "isKKKi", status, error.message, error.line, error.field,
                                       error.offset, error.error_number));
        Py_DECREF(errors);
    }
    return nullptr;
}

PyObject* none_or_raise(const millrace_reader* reader, int status) {
    return status == millrace_ok ? Py_NewRef(Py_None) : raise_error(reader, status);
}

PyObject* open_reader(PyObject* /*module*/, PyObject* arguments) {
    const char* path = nullptr;
    if (PyArg_ParseTuple(arguments, "y", &path) == 0) return nullptr;
    millrace_reader* reader = millrace_open(path);
    if (reader == nullptr) return PyErr_NoMemory();
    PyObject* capsule = PyCapsule_New(reader, reader_name, [](PyObject* self) {
        millrace_close(static_cast<millrace_reader*>(PyCapsule_GetPointer(self, reader_name)));
    });
    if (capsule == nullptr) millrace_close(reader);
    return capsule;
}

PyObject* set_option(PyObject* /*module*/, PyObject* arguments) {
    millrace_reader* reader = nullptr;
    const char* name = nullptr;
    const char* value = nullptr;
    if (PyArg_ParseTuple(arguments, "O&ss", to_reader, &reader, &name, &value) == 0) return nullptr;
    return none_or_raise(reader, millrace_set(reader, name, value));
}

PyObject* set_range(PyObject* /*module*/, PyObject* arguments) {
    millrace_reader* reader = nullptr;
    millrace_split_point begin{};
    millrace_split_point end{};
    if (PyArg_ParseTuple(arguments, "O&(KKK)(KKK)", to_reader, &reader, &begin.offset, &begin.line, &begin.text_offset,
                         &end.offset, &end.line, &end.text_offset) == 0)
        return nullptr;
    millrace_set_range(reader, begin, end);
    Py_RETURN_NONE;
}

/// Fills a bytearray of whole points.
PyObject* split(PyObject* /*module*/, PyObject* arguments) {
    millrace_reader* reader = nullptr;
    PyObject* bytes = nullptr;
    if (PyArg_ParseTuple(arguments, "O&Y", to_reader, &reader, &bytes) == 0) return nullptr;
    auto* points = reinterpret_cast<millrace_split_point*>(PyByteArray_AsString(bytes));
    const std::size_t parts = static_cast<std::size_t>(PyByteArray_Size(bytes)) / sizeof *points - 1;
    return none_or_raise(reader, without_gil([&] { return millrace_split(reader, parts, points); }));
}

PyObject* load(PyObject* /*module*/, PyObject* capsule) {
    millrace_reader* reader = nullptr;
    if (to_reader(capsule, &reader) == 0) return nullptr;
    return none_or_raise(reader, without_gil([&] { return millrace_load(reader); }));
}

void free_stream(PyObject* capsule) {
    auto* stream = static_cast<ArrowArrayStream*>(PyCapsule_GetPointer(capsule, stream_name));
    if (stream->release != nullptr) stream->release(stream);
    PyMem_Free(stream);
}

PyObject* export_stream(PyObject* /*module*/, PyObject* capsule) {
    millrace_reader* reader = nullptr;
    if (to_reader(capsule, &reader) == 0) return nullptr;
    auto* stream = static_cast<ArrowArrayStream*>(PyMem_Calloc(1, sizeof(ArrowArrayStream)));
    PyObject* made = stream != nullptr ? PyCapsule_New(stream, stream_name, free_stream) : nullptr;
    if (made == nullptr) {
        PyMem_Free(stream);
        return PyErr_NoMemory();
    }
    const int status = without_gil([&] { return millrace_export(reader, stream); });
    if (status == millrace_ok) return made;
    Py_DECREF(made);
    return raise_error(reader, status);
}

PyObject* reject(PyObject* /*module*/, PyObject* arguments) {
    millrace_reader* reader = nullptr;
    Py_ssize_t index = 0;
    if (PyArg_ParseTuple(arguments, "O&n", to_reader, &reader, &index) == 0) return nullptr;
    const millrace_error bad = millrace_reject(reader, static_cast<std::size_t>(index));
    if (bad.message == nullptr) Py_RETURN_NONE;
    PyObject* raw = PyUnicode_FromStringAndSize(bad.raw, static_cast<Py_ssize_t>(bad.raw_bytes));
    return Py_BuildValue("KKKNs", bad.line, bad.field, bad.offset, raw, bad.message);
}

PyObject* next_notice(PyObject* /*module*/, PyObject* capsule) {
    millrace_reader* reader = nullptr;
    return to_reader(capsule, &reader) != 0 ? Py_BuildValue("z", millrace_next_notice(reader)) : nullptr;
}

PyMethodDef functions[] = {
    {"open", open_reader, METH_VARARGS, nullptr},
    {"set", set_option, METH_VARARGS, nullptr},
    {"set_range", set_range, METH_VARARGS, nullptr},
    {"split", split, METH_VARARGS, nullptr},
    {"load", load, METH_O, nullptr},
    {"export", export_stream, METH_O, nullptr},
    {"reject", reject, METH_VARARGS, nullptr},
    {"next_notice", next_notice, METH_O, nullptr},
    {},
};

PyModuleDef definition{
    PyModuleDef_HEAD_INIT, "millrace._native", nullptr, -1, functions, nullptr, nullptr, nullptr, nullptr};

} // namespace

PyMODINIT_FUNC PyInit__native() { // NOLINT(readability-identifier-naming): Python's rule
    PyObject* module = PyModule_Create(&definition);
    if (module != nullptr && PyModule_AddStringConstant(module, "version", MILLRACE_VERSION) != 0) Py_CLEAR(module);
    return module;
}
