#include "signals/caught_signal.hpp"
#include "signals/mailbox.hpp"

#include <millrace/io/signal_set.hpp>

#include <algorithm>
#include <cerrno>
#include <list>
#include <mutex>
#include <thread>

namespace millrace {
namespace {

using detail::signal_mailbox;

/// One set's interest in one signal. While it lives, it is in a list that the handler walks without a lock.
class signal_subscription {
public:
    signal_subscription(int number, signal_mailbox& mailbox) : number_{number}, mailbox_{mailbox} {
        const std::lock_guard guard{changes};
        for (const signal_subscription* other = first; other != nullptr && !caught_; other = other->next_) {
            if (other->number_ == number) caught_ = other->caught_;
        }
        next_ = first.load();
        first = this; // Before the handler is set, so that it drops no signal.
        try {
            if (!caught_) caught_ = std::make_shared<detail::caught_signal>(number, deliver);
        } catch (...) {
            leave_list();
            throw;
        }
    }
    signal_subscription(const signal_subscription&) = delete;
    signal_subscription& operator=(const signal_subscription&) = delete;
    ~signal_subscription() {
        const std::lock_guard guard{changes};
        caught_.reset();
        leave_list();
    }

private:
    static void deliver(int number) noexcept {
        const int interrupted = errno;
        detail::caught_signal::renew(number, deliver);
        ++delivering;
        for (const signal_subscription* each = first; each != nullptr; each = each->next_) {
            if (each->number_ == number) each->mailbox_.post(number);
        }
        --delivering;
        errno = interrupted;
    }

    // We unlink and then read the count, and a handler does the reverse. All of it is sequentially
    // consistent, so a handler that can still see us is waited for.
    void leave_list() noexcept {
        std::atomic<signal_subscription*>* link = &first;
        while (link->load() != this) link = &link->load()->next_;
        *link = next_.load();
        while (delivering != 0) std::this_thread::yield();
    }

    static inline std::mutex changes;
    static inline std::atomic<signal_subscription*> first{nullptr};
    static inline std::atomic<int> delivering{0};

    int number_;
    signal_mailbox& mailbox_;
    std::shared_ptr<detail::caught_signal> caught_;
    std::atomic<signal_subscription*> next_{nullptr};
};

// A handler that returned from one of these signals would meet the same fault again, for ever.
bool reports_a_crash(int number) noexcept {
#ifdef SIGBUS
    if (number == SIGBUS) return true;
#endif
    return number == SIGSEGV || number == SIGILL || number == SIGFPE;
}

} // namespace

class signal_set::state {
public:
    signal_mailbox mailbox;
    std::list<signal_subscription> subscriptions;
};

signal_set::signal_set(const std::vector<int>& signals) : state_{std::make_unique<state>()} {
    for (auto at = signals.begin(); at != signals.end(); ++at) {
        if (reports_a_crash(*at))
            throw usage_error{"signal " + std::to_string(*at) + " reports a crash, and cannot wait for a task"};
        if (std::find(signals.begin(), at, *at) == at) state_->subscriptions.emplace_back(*at, state_->mailbox);
    }
}

signal_set::signal_set(signal_set&& other) noexcept = default;
signal_set& signal_set::operator=(signal_set&& other) noexcept = default;
signal_set::~signal_set() = default;

task<int> signal_set::next() const {
    if (!state_) throw usage_error{"this signal_set has been moved from"};
    return state_->mailbox.take();
}

} // namespace millrace
