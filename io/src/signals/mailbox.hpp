#pragma once

// How a signal handler reaches a task. The two systems allow a handler very different things.

#include "native.hpp"

#include <millrace/runtime/async_mutex.hpp>
#include <millrace/runtime/channel.hpp>

#include <csignal>

#ifndef _WIN32
#include <fcntl.h>
#include <unistd.h>
#endif

namespace millrace::detail {

#ifdef _WIN32
/// A handler runs on a thread of its own, or inside raise(), so it may take a lock.
class signal_mailbox {
public:
    void post(int number) noexcept { static_cast<void>(numbers_.try_send(int{number})); }
    task<int> take() {
        const std::optional<int> number = co_await numbers_.receive();
        co_return number.value_or(0);
    }

private:
    channel<int> numbers_{4096};
};

class caught_signal {
public:
    caught_signal(int number, void (*handler)(int)) : number_{number}, before_{std::signal(number, handler)} {
        if (before_ == SIG_ERR) throw usage_error{"signal " + std::to_string(number) + " cannot be caught"};
    }
    caught_signal(const caught_signal&) = delete;
    caught_signal& operator=(const caught_signal&) = delete;
    ~caught_signal() { std::signal(number_, before_); }

    /// The C library resets a handler as it calls it.
    static void renew(int number, void (*handler)(int)) noexcept { std::signal(number, handler); }

private:
    int number_;
    void (*before_)(int);
};
#else
/// A pipe with a byte for each signal. signalfd would need the signals blocked on every thread of the program.
class signal_mailbox {
public:
    signal_mailbox() {
        std::array<int, 2> ends{};
        if (::pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK) != 0)
            throw_io_error(native::last_error(), {}, "wait for signals");
        reader_->native = ends[0];
        writer_->native = ends[1];
    }

    /// Safe in a handler. A child that has not called exec yet shares the pipe, but its signals are not ours.
    void post(int number) const noexcept {
        const auto byte = static_cast<unsigned char>(number);
        if (::getpid() != process_) return;
        [[maybe_unused]] const ssize_t written = ::write(static_cast<int>(writer_->native), &byte, 1);
    }

    task<int> take() {
        const async_mutex::guard turn = co_await one_reader_.lock();
        unsigned char number = 0;
        do {
            co_await io_operation{io_kind::wait_readable, reader_.get()};
        } while (::read(static_cast<int>(reader_->native), &number, 1) != 1);
        co_return number;
    }

private:
    owned_handle reader_ = make_handle("(signals)");
    owned_handle writer_ = make_handle("(signals)");
    async_mutex one_reader_;
    pid_t process_ = ::getpid();
};

class caught_signal {
public:
    caught_signal(int number, void (*handler)(int)) : number_{number} {
        struct sigaction action{};
        action.sa_handler = handler;
        action.sa_flags = SA_RESTART;
        if (::sigaction(number, &action, &before_) != 0)
            throw usage_error{"signal " + std::to_string(number) + " cannot be caught"};
    }
    caught_signal(const caught_signal&) = delete;
    caught_signal& operator=(const caught_signal&) = delete;
    ~caught_signal() { ::sigaction(number_, &before_, nullptr); }

    static void renew(int /*number*/, void (* /*handler*/)(int)) noexcept {}

private:
    int number_;
    struct sigaction before_{};
};
#endif

} // namespace millrace::detail
