#include "mailbox.hpp"

#include <cerrno>
#include <utility>

#include <unistd.h>

namespace native {

mailbox::~mailbox() {
    close(read_end_);
    close(write_end_);
}

// The pipe holds one byte while there are letters, and none otherwise, so neither end ever blocks.
bool mailbox::post(const letter& news) noexcept try {
    const std::lock_guard guard{mutex_};
    letters_.push_back(news);
    return letters_.size() > 1 || write(write_end_, "", 1) == 1;
} catch (const std::bad_alloc&) {
    return false;
}

std::vector<letter> mailbox::take_all() noexcept {
    const std::lock_guard guard{mutex_};
    char byte = 0;
    if (letters_.empty() || read(read_end_, &byte, 1) != 1) return {};
    return std::exchange(letters_, {});
}

namespace {

constexpr const char* mailbox_name = "millrace_mailbox";

std::shared_ptr<mailbox>* mailbox_in(PyObject* capsule) {
    return static_cast<std::shared_ptr<mailbox>*>(PyCapsule_GetPointer(capsule, mailbox_name));
}

PyObject* make_mailbox(PyObject* /*module*/, PyObject* arguments) {
    int read_end = -1;
    int write_end = -1;
    if (PyArg_ParseTuple(arguments, "ii", &read_end, &write_end) == 0) return nullptr;
    auto* const box = new std::shared_ptr<mailbox>{std::make_shared<mailbox>(read_end, write_end)};
    PyObject* const capsule = PyCapsule_New(box, mailbox_name, [](PyObject* self) { delete mailbox_in(self); });
    if (capsule == nullptr) delete box;
    return capsule;
}

PyObject* take_letters(PyObject* /*module*/, PyObject* capsule) {
    std::shared_ptr<mailbox> box;
    owned letters{PyList_New(0)};
    if (!letters || to_mailbox(capsule, &box) == 0) return nullptr;
    for (const letter& each : box->take_all()) {
        PyObject* const request = PyLong_FromVoidPtr(each.request);
        if (!append(letters, Py_BuildValue("KNKn", each.token, request, each.offset, each.size))) return nullptr;
    }
    return letters.release();
}

PyObject* reply(PyObject* /*module*/, PyObject* arguments) {
    PyObject* request = nullptr;
    Py_buffer bytes{};
    int error_number = 0;
    if (PyArg_ParseTuple(arguments, "O!y*i", &PyLong_Type, &request, &bytes, &error_number) == 0) return nullptr;
    without_gil([&, asked = static_cast<millrace_request*>(PyLong_AsVoidPtr(request))] {
        millrace_reply(asked, bytes.buf, static_cast<std::size_t>(bytes.len), error_number);
        return true;
    });
    PyBuffer_Release(&bytes);
    Py_RETURN_NONE;
}

PyObject* reply_with_descriptor(PyObject* /*module*/, PyObject* arguments) {
    PyObject* request = nullptr;
    int descriptor = -1;
    if (PyArg_ParseTuple(arguments, "O!i", &PyLong_Type, &request, &descriptor) == 0) return nullptr;
    millrace_reply_with_descriptor(static_cast<millrace_request*>(PyLong_AsVoidPtr(request)), descriptor);
    Py_RETURN_NONE;
}

} // namespace

int to_mailbox(PyObject* capsule, void* box) {
    const std::shared_ptr<mailbox>* const found = mailbox_in(capsule);
    if (found != nullptr) *static_cast<std::shared_ptr<mailbox>*>(box) = *found;
    return found != nullptr ? 1 : 0;
}

PyMethodDef mailbox_functions[] = {
    {"mailbox", guarded<make_mailbox>, METH_VARARGS, nullptr},
    {"take_letters", take_letters, METH_O, nullptr},
    {"reply", reply, METH_VARARGS, nullptr},
    {"reply_with_descriptor", reply_with_descriptor, METH_VARARGS, nullptr},
    {},
};

} // namespace native
