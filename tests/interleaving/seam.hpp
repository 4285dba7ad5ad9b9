#pragma once

#include "interleaving/explorer.hpp"

#include <atomic>
#include <chrono>
#include <optional>
#include <stop_token>
#include <utility>

// What the runtime uses in place of the standard types when it is explored.
namespace millrace::detail {

template <class T>
class atomic {
public:
    constexpr atomic(T value = {}) noexcept : value_{value} {}

    T load(std::memory_order /*order*/ = {}) const noexcept { // NOLINT(modernize-use-nodiscard)
        test::explore::step();
        return held_ && holder_ == test::explore::this_thread() ? *held_ : value_;
    }
    T exchange(T value, std::memory_order /*order*/ = {}) noexcept { return std::exchange(at_step(), value); }
    void store(T value, std::memory_order /*order*/ = {}) noexcept { at_step() = value; }
    T fetch_add(T amount, std::memory_order /*order*/) noexcept { return std::exchange(value_, at_step() + amount); }
    T fetch_sub(T amount, std::memory_order /*order*/) noexcept { return std::exchange(value_, at_step() - amount); }
    T fetch_or(T bits, std::memory_order /*order*/) noexcept { return std::exchange(value_, at_step() | bits); }

    bool compare_exchange_strong(T& expected, T value, std::memory_order /*order*/) noexcept {
        const bool matches = at_step() == expected;
        expected = std::exchange(value_, matches ? value : value_);
        return matches;
    }
    bool compare_exchange_weak(T& expected, T value, std::memory_order order) noexcept {
        return compare_exchange_strong(expected, value, order);
    }

    friend void store_unfenced(atomic& target, T value) noexcept {
        target.at_step();
        target.held_ = value;
        target.holder_ = test::explore::this_thread();
        test::explore::hold_store([&target] { target.value_ = *std::exchange(target.held_, std::nullopt); });
    }

private:
    T& at_step() noexcept {
        test::explore::step();
        test::explore::publish_held_store();
        return value_;
    }

    T value_;
    std::optional<T> held_; ///< Stored, and so far seen only by the thread that did it.
    std::size_t holder_ = 0;
};

class mutex {
public:
    void lock() noexcept {
        test::explore::wait_until([this] { return !locked_; });
        locked_ = true;
    }
    void unlock() noexcept { locked_ = false; }

private:
    bool locked_ = false;
};

/// The standard one's destructor waits for a callback that runs on another thread, where the explorer cannot see it.
template <class Callback>
class stop_callback {
public:
    stop_callback(const std::stop_token& token, Callback callback)
        : callback_{std::move(callback)}, registered_{token, watched_call{this}} {}
    stop_callback(const stop_callback&) = delete;
    stop_callback& operator=(const stop_callback&) = delete;
    ~stop_callback() {
        test::explore::wait_until([this] { return !is_running_; });
    }

private:
    struct watched_call {
        stop_callback* self;
        void operator()() const noexcept {
            self->is_running_ = true;
            self->callback_();
            self->is_running_ = false;
        }
    };

    Callback callback_;
    bool is_running_ = false;
    std::stop_callback<watched_call> registered_;
};

using worker_thread = test::explore::thread;

/// Each look takes a microsecond, so a spin is a fixed number of turns.
struct spin_clock {
    static std::chrono::microseconds now() noexcept {
        static std::chrono::microseconds time{};
        return ++time;
    }
};

inline constexpr unsigned shared_forks_before_hiding = 0;

inline void relax() noexcept { test::explore::give_way(); }
inline void back_off(unsigned /*turn*/) noexcept { relax(); }

} // namespace millrace::detail
