#include "live_stream.hpp"

#include "handle.hpp"
#include "interrupts.hpp"

#include <algorithm>
#include <cerrno>

namespace native {
namespace {

/// PyGILState_Check would say yes to every thread once a subinterpreter has existed.
bool holds_gil() noexcept {
#if PY_VERSION_HEX >= 0x030D0000
    const PyThreadState* const running = PyThreadState_GetUnchecked();
#else
    const PyThreadState* const running = _PyThreadState_UncheckedGet();
#endif
    return running != nullptr && running == PyGILState_GetThisThreadState();
}

template <class Take>
int take_from_stream(millrace_reader* rows, Take take) noexcept {
    ArrowArrayStream stream{};
    if (millrace_export(rows, &stream) != millrace_ok) return EINVAL;
    const int code = take(stream);
    stream.release(&stream);
    return code;
}

/// Any thread may ask this object for batches, with or without the GIL. Taking the GIL for each batch would cost a busy
/// program milliseconds, so an ordinary batch goes straight through. Python gets a turn for everything else, and at
/// least every longest_wait, to pass on notices and to see Ctrl-C.
class live_state {
public:
    live_state(PyObject* columns, PyObject* reading, PyObject* pull) noexcept
        : columns_{Py_NewRef(columns)}, reading_{Py_NewRef(reading)}, pull_{Py_NewRef(pull)} {
        to_handle(columns, &described_);
        if (reading != Py_None) to_handle(reading, &source_);
    }

    int get_schema(ArrowSchema* out) noexcept { return export_schema(described_->reader, out); }

    int get_next(ArrowArray* out) {
        if (code_ != 0) return code_;
        if (Py_IsInitialized() == 0) return abandoned();
        const auto try_it = [this] { return next_without_python(); };
        millrace_reader* const batch = holds_gil() ? without_gil(try_it) : try_it();
        if (batch != nullptr && millrace_loaded_shape(batch).rejects == 0) {
            code_ = export_array(batch, out);
            millrace_close(batch);
            return code_;
        }
        if (Py_IsInitialized() == 0) return abandoned();
        // The signal may have come while the consumer was busy with the batch before.
        const bool is_foreign_thread = PyGILState_GetThisThreadState() == nullptr;
        const heeding_interrupts heeding{is_foreign_thread ? std::max(made_, clock::now() - std::chrono::seconds{1})
                                                           : clock::time_point::max()};
        const PyGILState_STATE gil = PyGILState_Ensure();
        code_ = next_by_python(batch, out);
        PyGILState_Release(gil);
        python_due_ = clock::now() + longest_wait;
        return code_;
    }

    /// The release is not left to __del__, which would swallow a pending Ctrl-C.
    void release() {
        PyObject* kind = nullptr;
        PyObject* value = nullptr;
        PyObject* traceback = nullptr;
        PyErr_Fetch(&kind, &value, &traceback); // The consumer may be raising an exception.
        bool is_interrupted = false;
        while (!owned{PyObject_CallMethod(pull_.get(), "release", nullptr)}) {
            if (PyErr_ExceptionMatches(PyExc_KeyboardInterrupt) == 0) {
                PyErr_WriteUnraisable(pull_.get());
                break;
            }
            PyErr_Clear();
            is_interrupted = true;
        }
        if (is_interrupted) PyErr_SetInterrupt();
        PyErr_Restore(kind, value, traceback);
    }

    [[nodiscard]] const char* message() const noexcept { return message_ != nullptr ? message_ : "out of memory"; }

private:
    using clock = std::chrono::steady_clock;

    int abandoned() noexcept {
        message_ = "the Python program has ended";
        return code_ = ECANCELED;
    }

    /// Returns null for any result that is not a batch. Python then meets the end or the failure again.
    millrace_reader* next_without_python() noexcept {
        if (source_ == nullptr || source_->reader == nullptr || source_->process != getpid()) return nullptr;
        millrace_reader* batch = nullptr;
        while (clock::now() < python_due_ && millrace_next(source_->reader, &batch) == millrace_pending)
            source_->bell->wait();
        return batch;
    }

    /// `pull` returns a batch, None at the end, or the errno and the message of a failure.
    int next_by_python(millrace_reader* taken, ArrowArray* out) {
        const owned batch{taken != nullptr ? wrap(taken) : Py_NewRef(Py_None)};
        answer_.reset(batch ? PyObject_CallOneArg(pull_.get(), batch.get()) : nullptr);
        if (!answer_) return stopped_by_exception();
        int code = 0;
        handle* rows = nullptr;
        if (answer_.get() == Py_None) {
            *out = {};
        } else if (PyTuple_Check(answer_.get())) {
            if (PyArg_ParseTuple(answer_.get(), "is", &code, &message_) == 0) return stopped_by_exception();
        } else {
            code = to_handle(answer_.get(), &rows) != 0 ? export_array(rows->reader, out) : stopped_by_exception();
            answer_.reset();
        }
        return code;
    }

    /// No exception can cross the consumer. An interrupt is made pending again, so that the interrupt is not lost.
    int stopped_by_exception() noexcept {
        const bool is_interrupt = PyErr_ExceptionMatches(PyExc_KeyboardInterrupt) != 0;
        PyErr_Clear();
        message_ = "the read was interrupted";
        if (is_interrupt && !was_interrupted()) PyErr_SetInterrupt();
        return EINTR;
    }

    owned columns_;
    owned reading_;
    owned pull_;
    owned answer_; ///< Owns the text that message_ points to.
    handle* described_ = nullptr;
    handle* source_ = nullptr;
    clock::time_point made_ = clock::now();
    clock::time_point python_due_; ///< Python is due at once, since it has the first batch.
    int code_ = 0;
    const char* message_ = nullptr;
};

live_state& state_of(ArrowArrayStream* stream) noexcept { return *static_cast<live_state*>(stream->private_data); }

void release_live(ArrowArrayStream* stream) {
    stream->release = nullptr;
    if (Py_IsInitialized() == 0) return;
    const PyGILState_STATE gil = PyGILState_Ensure();
    state_of(stream).release();
    delete &state_of(stream);
    PyGILState_Release(gil);
}

} // namespace

int export_schema(millrace_reader* rows, ArrowSchema* out) noexcept {
    return take_from_stream(rows, [out](ArrowArrayStream& stream) { return stream.get_schema(&stream, out); });
}

int export_array(millrace_reader* rows, ArrowArray* out) noexcept {
    return take_from_stream(rows, [out](ArrowArrayStream& stream) { return stream.get_next(&stream, out); });
}

ArrowArrayStream live_stream(PyObject* columns, PyObject* reading, PyObject* pull) {
    return {
        [](ArrowArrayStream* stream, ArrowSchema* out) { return state_of(stream).get_schema(out); },
        [](ArrowArrayStream* stream, ArrowArray* out) { return state_of(stream).get_next(out); },
        [](ArrowArrayStream* stream) { return state_of(stream).message(); },
        release_live,
        new live_state{columns, reading, pull},
    };
}

} // namespace native
