#pragma once

#include <millrace/error.hpp>

#include <csignal>
#include <string>

namespace millrace::detail {

/// Sets a signal's handler, and puts the earlier one back when it is destroyed.
#ifdef _WIN32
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
