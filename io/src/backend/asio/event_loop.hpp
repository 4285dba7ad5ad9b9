#pragma once

#include "backend/asio/private_asio.hpp"

#include <array>
#include <atomic>
#include <memory>

namespace millrace::detail {

/// An io_context that the executor's workers run, with wake-ups that never allocate.
class event_loop {
public:
    /// Asio would open its reactor at the first wait, when there may be no descriptor left.
    event_loop() { const net::steady_timer opens_the_reactor{context_}; }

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

private:
    /// At most one wake-up handler is posted at a time, so one slot holds it.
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

    // A busy worker's poll may run the handler too. It was meant for a sleeper, so it goes back.
    template <class Run>
    void run(Run handlers, bool sleeping) {
        handlers();
        if (!std::exchange(saw_wake_up, false)) return;
        if (!sleeping || wake_ups_.fetch_sub(1, std::memory_order_acq_rel) > 1) post_wake_up();
    }

    static inline thread_local bool saw_wake_up = false;

    alignas(std::max_align_t) std::array<std::byte, slot_bytes> slot_{};
    std::atomic<std::size_t> wake_ups_{0};
    net::io_context context_;
    net::executor_work_guard<net::io_context::executor_type> keep_running_{context_.get_executor()};
};

} // namespace millrace::detail
