#pragma once

#include <millrace/runtime/task.hpp>

#include <concepts>
#include <csignal>
#include <memory>
#include <vector>

namespace millrace {

/// While the set lives, these signals are queued for next() in place of their usual effect, whichever thread they
/// reach. Every set that names a signal gets it, and the last such set to be destroyed puts the earlier handler back.
class MILLRACE_API signal_set {
public:
    /// Throws usage_error for a signal that cannot be caught, or that reports a crash; io_error.
    template <std::same_as<int>... More>
    explicit signal_set(int first, More... more) : signal_set{std::vector<int>{first, more...}} {}
    explicit signal_set(const std::vector<int>& signals);
    signal_set(signal_set&& other) noexcept;
    signal_set& operator=(signal_set&& other) noexcept;
    ~signal_set();

    /// The number of the oldest signal that has not been given yet. None is dropped, however many are unread.
    ///
    /// Resumes:  on any worker of the awaiting task's context.
    /// Lifetime: the set must outlive the await.
    /// Cancel:   takes no signal.
    /// Throws:   cancelled.
    task<int> next() const;

private:
    class state;
    std::unique_ptr<state> state_;
};

} // namespace millrace
