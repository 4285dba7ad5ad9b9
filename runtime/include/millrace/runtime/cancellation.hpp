#pragma once

#include <millrace/runtime/detail/scoped_wait.hpp>

#include <optional>
#include <stop_token>

namespace millrace {
namespace detail {

/// A scope that no stop from outside reaches.
class shield_scope {
public:
    explicit shield_scope(std::in_place_t /*tag*/) noexcept {}
    shield_scope(shield_scope&& /*not_entered*/) noexcept {}

    scope& enter(scope& outer) noexcept {
        // The outer deadlines keep counting, although no wait inside the shield will start them.
        outer.start_deadlines();
        scope_.nest_apart_from(outer);
        return scope_;
    }
    void leave() noexcept { scope_.close(); }
    void explain_cancel(const scope& /*outer*/) const noexcept {}

private:
    scope scope_;
};

/// A scope that also stops when a token does.
class token_scope {
public:
    explicit token_scope(std::stop_token token) noexcept : token_{std::move(token)} {}
    token_scope(token_scope&& not_entered) noexcept : token_{std::move(not_entered.token_)} {}

    scope& enter(scope& outer) noexcept {
        scope_.nest_in(outer);
        on_stop_.emplace(token_, stopper{&scope_});
        return scope_;
    }
    void leave() noexcept {
        on_stop_.reset();
        scope_.close();
    }
    void explain_cancel(const scope& /*outer*/) const noexcept {}

private:
    struct stopper {
        scope* target;
        void operator()() const noexcept { target->request_stop(); }
    };

    std::stop_token token_;
    scope scope_;
    std::optional<stop_callback<stopper>> on_stop_;
};

} // namespace detail

/// Awaits `work` out of reach of the awaiter's cancel, as a last flush needs. Shutdown waits for it too, so put a
/// timeout inside: `shield(with_timeout(1s, flush()))`. The operation converts to a task.
///
/// Resumes:  where `work` would.
/// Lifetime: `work` has ended when the task resumes.
/// Cancel:   does not reach `work`. The awaiter's next wait throws cancelled.
/// Throws:   what `work` threw.
template <awaitable A>
detail::scoped_wait<detail::shield_scope, A> shield(A work) {
    return {std::in_place, std::move(work)};
}

/// Awaits `work`, and cancels it once a stop is requested of `token`. Work that still succeeds keeps its value.
/// The operation converts to a task.
///
/// Resumes:  where `work` would.
/// Lifetime: `work` has ended when the task resumes.
/// Cancel:   passes to `work`.
/// Throws:   cancelled, if the token stopped the work, although the awaiter itself may go on; what `work` threw.
template <awaitable A>
detail::scoped_wait<detail::token_scope, A> until(std::stop_token token, A work) {
    return {std::move(token), std::move(work)};
}

} // namespace millrace
