#pragma once

#include <millrace/millrace.h>

#include <concepts>
#include <deque>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <string>

namespace millrace::detail {

/// The link from the workers back to the C caller. Reads share the link with their reader, which they may outlive.
class caller_link {
public:
    /// Runs `call` unless the reader has been closed, and returns whether the call ran.
    template <std::invocable Call>
    bool unless_closed(Call call) {
        const std::shared_lock calling{gate_};
        if (!closed_) call();
        return !closed_;
    }

    /// Once this returns, no call from unless_closed() is running.
    void close() noexcept {
        const std::lock_guard no_call_is_running{gate_};
        closed_ = true;
    }

    void add_notice(const std::string& text);
    std::optional<std::string> take_notice() noexcept;

    millrace_hooks hooks{};

private:
    std::shared_mutex gate_;
    bool closed_ = false;
    std::deque<std::string> notices_;
};

} // namespace millrace::detail
