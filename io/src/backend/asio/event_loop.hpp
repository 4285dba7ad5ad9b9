#pragma once

#include "backend/asio/private_asio.hpp"

#include <array>
#include <atomic>
#include <chrono>
#include <memory>
#include <mutex>

namespace millrace::detail {

/// An io_context that the executor's workers run, with wake-ups and an alarm that never allocate.
class event_loop {
public:
    /// Asio would open its reactor and allocate its timer queue at the first wait, when neither may be possible.
    event_loop() {
        timer_.expires_after(std::chrono::hours{1});
        timer_.async_wait([](const boost::system::error_code& /*cancelled*/) {});
        timer_.cancel();
        context_.poll();
    }

    net::io_context& context() noexcept { return context_; }

    void poll() {
        run([this] { context_.poll(); }, false);
    }
    void park() {
        run([this] { context_.run_one(); }, true);
    }
    void wake() {
        if (wake_ups_.fetch_add(1, std::memory_order_acq_rel) == 0) post_wake_up();
    }
    void set_alarm(std::chrono::steady_clock::time_point deadline) {
        const std::lock_guard guard{alarm_mutex_};
        alarm_ = deadline;
        if (std::exchange(timer_is_waiting_, true)) {
            timer_.cancel(); // The timer's handler waits again, for the new deadline.
        } else {
            wait_for_alarm();
        }
    }

private:
    /// At most one wake-up handler and one wait for the alarm exist at a time, so one slot holds each.
    template <class T>
    struct slot_allocator {
        using value_type = T;
        void* slot;

        explicit slot_allocator(void* memory) noexcept : slot{memory} {}
        template <class Other>
        slot_allocator(const slot_allocator<Other>& other) noexcept : slot{other.slot} {}
        T* allocate(std::size_t /*one*/) const noexcept {
            static_assert(sizeof(T) <= slot_bytes);
            return static_cast<T*>(slot);
        }
        void deallocate(T* /*memory*/, std::size_t /*one*/) const noexcept {}
        bool operator==(const slot_allocator&) const = default;
    };
    static constexpr std::size_t slot_bytes = 256;

    void post_wake_up() {
        net::post(context_, net::bind_allocator(slot_allocator<char>{slot_.data()}, [] { saw_wake_up = true; }));
    }

    void wait_for_alarm() {
        timer_.expires_at(alarm_);
        timer_.async_wait(net::bind_allocator(slot_allocator<char>{alarm_slot_.data()},
                                              [this](const boost::system::error_code& /*code*/) { check_alarm(); }));
    }

    void check_alarm() {
        const std::lock_guard guard{alarm_mutex_};
        if (std::chrono::steady_clock::now() < alarm_) {
            wait_for_alarm();
        } else {
            timer_is_waiting_ = false;
            saw_alarm = true;
        }
    }

    // A busy worker's poll may run the wake-up or the alarm handler too. The handler was meant for a sleeping worker,
    // so the wake-up is posted again.
    template <class Run>
    void run(Run handlers, bool sleeping) {
        handlers();
        if (std::exchange(saw_alarm, false) && !sleeping) wake();
        if (!std::exchange(saw_wake_up, false)) return;
        if (!sleeping || wake_ups_.fetch_sub(1, std::memory_order_acq_rel) > 1) post_wake_up();
    }

    static inline thread_local bool saw_wake_up = false;
    static inline thread_local bool saw_alarm = false;

    alignas(std::max_align_t) std::array<std::byte, slot_bytes> slot_{};
    alignas(std::max_align_t) std::array<std::byte, slot_bytes> alarm_slot_{};
    std::atomic<std::size_t> wake_ups_{0};
    net::io_context context_;
    net::executor_work_guard<net::io_context::executor_type> keep_running_{context_.get_executor()};
    std::mutex alarm_mutex_; ///< Guards what follows.
    net::steady_timer timer_{context_};
    std::chrono::steady_clock::time_point alarm_;
    bool timer_is_waiting_ = false;
};

} // namespace millrace::detail
