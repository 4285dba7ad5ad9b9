// These functions open a reader, set it up and close it.

#include "handle.hpp"

#include "parking_stream.hpp"

#include <cerrno>
#include <tuple>
#include <utility>

namespace native {

void handle::close() noexcept {
    millrace_close(std::exchange(reader, nullptr));
    for (Py_buffer& each : memory) PyBuffer_Release(&each);
    memory.clear();
    if (process == getpid()) delete bell;
    bell = nullptr;
}

namespace {

constexpr const char* handle_name = "millrace_reader";

handle* handle_in(PyObject* capsule) { return static_cast<handle*>(PyCapsule_GetPointer(capsule, handle_name)); }

PyObject* capsule_of(std::unique_ptr<handle> made) {
    if (made->reader == nullptr) return PyErr_NoMemory();
    PyObject* const capsule = PyCapsule_New(made.get(), handle_name, [](PyObject* self) { delete handle_in(self); });
    if (capsule != nullptr) std::ignore = made.release();
    return capsule;
}

void ask_python(void* user, millrace_request* request, std::uint64_t offset, std::size_t size) {
    const address& server = *static_cast<const address*>(user);
    if (!server.box->post({server.token, request, offset, size})) millrace_reply(request, nullptr, 0, ENOMEM);
}

/// Fills `input` from (name,), (name, memory) or (name, mailbox, token, size, requests at once).
bool describe_input(PyObject* fields, handle& into, millrace_input& input) {
    if (PyTuple_Size(fields) == 1) return PyArg_ParseTuple(fields, "y", &input.name) != 0;
    if (PyTuple_Size(fields) == 2) {
        Py_buffer& view = into.memory.emplace_back();
        if (PyArg_ParseTuple(fields, "yy*", &input.name, &view) == 0) return false;
        input.bytes = view.buf != nullptr ? view.buf : "";
        input.size = static_cast<std::uint64_t>(view.len);
        return true;
    }
    address& server = into.served.emplace_back();
    input.read = ask_python;
    input.user = &server;
    return PyArg_ParseTuple(fields, "yO&KKn", &input.name, to_mailbox, &server.box, &server.token, &input.size,
                            &input.requests_at_once) != 0;
}

void hang_bell(handle& self, bool reports_progress) {
    self.bell = new doorbell;
    millrace_hooks hooks{[](void* bell) { static_cast<doorbell*>(bell)->ring(); }, nullptr, self.bell};
    if (reports_progress) {
        hooks.progress = [](void* bell, std::uint64_t done, std::uint64_t total) {
            static_cast<doorbell*>(bell)->add_progress({done, total});
        };
    }
    if (self.reader != nullptr) millrace_set_hooks(self.reader, hooks);
}

PyObject* open_inputs(PyObject* /*module*/, PyObject* arguments) {
    PyObject* list = nullptr;
    int reports_progress = 0;
    if (PyArg_ParseTuple(arguments, "O!p", &PyList_Type, &list, &reports_progress) == 0) return nullptr;
    auto made = std::make_unique<handle>();
    std::vector<millrace_input> inputs;
    for (Py_ssize_t index = 0; index < PyList_Size(list); ++index) {
        if (!describe_input(PyList_GetItem(list, index), *made, inputs.emplace_back())) return nullptr;
    }
    made->reader = millrace_open_inputs(inputs.data(), inputs.size());
    hang_bell(*made, reports_progress != 0);
    return capsule_of(std::move(made));
}

/// Opens a reader on an Arrow stream's capsule, or on a table, which is then not copied.
PyObject* open_rows(PyObject* /*module*/, PyObject* capsule) {
    auto made = std::make_unique<handle>();
    if (PyCapsule_IsValid(capsule, handle_name) != 0) {
        made->reader = millrace_slice(handle_in(capsule)->reader, 0, SIZE_MAX);
    } else {
        auto* const stream = static_cast<ArrowArrayStream*>(PyCapsule_GetPointer(capsule, "arrow_array_stream"));
        if (stream == nullptr) return nullptr;
        if (stream->release == nullptr)
            return PyErr_Format(PyExc_ValueError, "this Arrow stream has been read already");
        ArrowArrayStream parking = parking_stream(*stream);
        made->reader = millrace_open_arrow(&parking);
        if (parking.release != nullptr) parking.release(&parking);
    }
    hang_bell(*made, false);
    return capsule_of(std::move(made));
}

PyObject* close_handle(PyObject* /*module*/, PyObject* capsule) {
    handle* const self = handle_in(capsule);
    if (self == nullptr) return nullptr;
    self->close();
    Py_RETURN_NONE;
}

PyObject* cancel(PyObject* /*module*/, PyObject* capsule) {
    const handle* const self = handle_in(capsule);
    if (self == nullptr) return nullptr;
    if (self->reader != nullptr) millrace_cancel(self->reader);
    Py_RETURN_NONE;
}

template <auto Set>
PyObject* set_option(PyObject* /*module*/, PyObject* arguments) {
    handle* self = nullptr;
    const char* name = nullptr;
    const char* value = nullptr;
    if (PyArg_ParseTuple(arguments, "O&ss", to_handle, &self, &name, &value) == 0) return nullptr;
    const int status = Set(self->reader, name, value);
    return status == millrace_ok ? Py_NewRef(Py_None) : raise_error(self->reader, status);
}

template <auto Describe>
PyObject* list_options(PyObject* /*module*/, PyObject* /*none*/) {
    owned all{PyList_New(0)};
    for (std::size_t index = 0; all && Describe(index).name != nullptr; ++index) {
        const millrace_option each = Describe(index);
        if (!append(all, Py_BuildValue("sss", each.name, each.takes, each.placeholder))) return nullptr;
    }
    return all.release();
}

PyObject* follow(PyObject* /*module*/, PyObject* arguments) {
    handle* self = nullptr;
    int once = 0;
    if (PyArg_ParseTuple(arguments, "O&p", to_handle, &self, &once) == 0) return nullptr;
    const int status = millrace_follow(self->reader, once);
    return status == millrace_ok ? Py_NewRef(Py_None) : raise_error(self->reader, status);
}

PyObject* set_found_depth(PyObject* /*module*/, PyObject* arguments) {
    handle* self = nullptr;
    Py_ssize_t index = 0;
    Py_ssize_t depth = 0;
    if (PyArg_ParseTuple(arguments, "O&nn", to_handle, &self, &index, &depth) == 0) return nullptr;
    millrace_set_found_depth(self->reader, static_cast<std::size_t>(index), static_cast<std::size_t>(depth));
    Py_RETURN_NONE;
}

PyObject* set_range(PyObject* /*module*/, PyObject* arguments) {
    handle* self = nullptr;
    millrace_split_point begin{};
    millrace_split_point end{};
    if (PyArg_ParseTuple(arguments, "O&(KKK)(KKK)", to_handle, &self, &begin.offset, &begin.line, &begin.text_offset,
                         &end.offset, &end.line, &end.text_offset) == 0)
        return nullptr;
    millrace_set_range(self->reader, begin, end);
    Py_RETURN_NONE;
}

} // namespace

int to_handle(PyObject* capsule, void* found) {
    handle* const self = handle_in(capsule);
    if (self == nullptr) return 0;
    if (self->reader == nullptr) {
        PyErr_SetString(PyExc_ValueError, "this read has been closed");
    } else if (self->bell != nullptr && self->process != getpid()) {
        PyErr_SetString(PyExc_ValueError, "this read was started before a fork, and only the parent can go on with it");
    } else {
        *static_cast<handle**>(found) = self;
        return 1;
    }
    return 0;
}

PyObject* wrap(millrace_reader* reader) {
    std::unique_ptr<handle> made{new (std::nothrow) handle};
    if (!made) {
        millrace_close(reader);
        return PyErr_NoMemory();
    }
    made->reader = reader;
    return capsule_of(std::move(made));
}

PyMethodDef handle_functions[] = {
    {"open", guarded<open_inputs>, METH_VARARGS, nullptr},
    {"open_rows", guarded<open_rows>, METH_O, nullptr},
    {"close", close_handle, METH_O, nullptr},
    {"cancel", cancel, METH_O, nullptr},
    {"set", set_option<millrace_set>, METH_VARARGS, nullptr},
    {"read_options", list_options<millrace_read_option>, METH_NOARGS, nullptr},
    {"set_output", set_option<millrace_set_output>, METH_VARARGS, nullptr},
    {"write_options", list_options<millrace_write_option>, METH_NOARGS, nullptr},
    {"follow", follow, METH_VARARGS, nullptr},
    {"set_found_depth", set_found_depth, METH_VARARGS, nullptr},
    {"set_range", set_range, METH_VARARGS, nullptr},
    {},
};

} // namespace native
