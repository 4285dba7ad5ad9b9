#pragma once

// How a signal handler wakes a task. The two systems allow a handler very different things.

#include "native.hpp"

#include <millrace/runtime/channel.hpp>

#include <array>
#include <optional>

#ifndef _WIN32
#include <fcntl.h>
#include <unistd.h>
#endif

namespace millrace::detail {

#ifdef _WIN32
/// A queue of signal numbers, which drops a number when it is full. A handler runs on a thread of its own, or inside
/// raise(), so it may take a lock.
class signal_doorbell {
public:
    [[nodiscard]] static bool belongs_to_this_process() noexcept { return true; }
    void ring(int number) noexcept { static_cast<void>(numbers_.try_send(int{number})); }
    std::optional<int> try_answer() { return numbers_.try_receive(); }
    task<int> answer() {
        const std::optional<int> number = co_await numbers_.receive();
        co_return number.value_or(0);
    }

private:
    channel<int> numbers_{8192};
};
#else
/// A pipe with a byte for each signal, which drops a byte when it is full. signalfd would need the signals blocked on
/// every thread of the program.
class signal_doorbell {
public:
    signal_doorbell() {
        std::array<int, 2> ends{};
        if (::pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK) != 0)
            throw_io_error(native::last_error(), {}, "wait for signals");
        reader_->native = ends[0];
        writer_->native = ends[1];
    }

    /// A child that has not called exec yet shares the pipe, but its signals are not ours.
    [[nodiscard]] bool belongs_to_this_process() const noexcept { return ::getpid() == process_; }

    /// This is safe to call in a signal handler.
    void ring(int number) const noexcept {
        const auto byte = static_cast<unsigned char>(number);
        [[maybe_unused]] const ssize_t written = ::write(static_cast<int>(writer_->native), &byte, 1);
    }

    [[nodiscard]] std::optional<int> try_answer() const noexcept {
        unsigned char number = 0;
        if (::read(static_cast<int>(reader_->native), &number, 1) != 1) return std::nullopt;
        return number;
    }

    task<int> answer() const {
        std::optional<int> number;
        for (; !number; number = try_answer()) co_await io_operation{io_kind::wait_readable, reader_.get()};
        co_return *number;
    }

private:
    owned_handle reader_ = make_handle("(signals)");
    owned_handle writer_ = make_handle("(signals)");
    pid_t process_ = ::getpid();
};
#endif

} // namespace millrace::detail
