#pragma once

#include <millrace/runtime/detail/monitor.hpp>

namespace millrace {

/// A flag that tasks wait for. It stays set until reset(). Any thread may call its members.
class async_event {
    struct seeing_it_set {
        const async_event* event;
        bool operator()(detail::word_access /*access*/) const noexcept { return event->is_set(); }
    };

public:
    using wait_operation = detail::wait_operation<seeing_it_set>;

    async_event() noexcept : async_event{false} {}
    explicit async_event(bool initially_set) noexcept : flag_{initially_set ? set_value : 0} {}

    /// Wakes every task that waits, even if reset() follows at once.
    void set() noexcept { store(set_value); }
    void reset() noexcept { store(0); }
    [[nodiscard]] bool is_set() const noexcept { return flag_.value() == set_value; }

    /// Waits until the event is set. `co_await event` does the same. The operation converts to a task<void>.
    ///
    /// Resumes:  on any worker of the awaiting task's executor.
    /// Lifetime: the event must outlive the await. The woken task may destroy it.
    /// Cancel:   ends the wait at once.
    /// Throws:   cancelled.
    wait_operation wait() noexcept { return monitor_.until(seeing_it_set{this}); }
    wait_operation operator co_await() noexcept { return wait(); }

private:
    static constexpr std::uint64_t set_value = 2; ///< The lowest bit of the word is its gate.

    void store(std::uint64_t value) noexcept {
        const auto assign = [value](std::uint64_t& flag) {
            flag = value;
            return true;
        };
        monitor_.try_now([&](detail::word_access access) { return flag_.update(access, assign); });
    }

    detail::gated_word flag_;
    detail::monitor monitor_{"an event", nullptr, nullptr, {&flag_}};
};

} // namespace millrace
