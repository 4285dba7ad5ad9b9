#pragma once

#include <millrace/runtime/detail/local_values.hpp>
#include <millrace/runtime/detail/scoped_wait.hpp>
#include <millrace/runtime/moved.hpp>

namespace millrace {
namespace detail {

/// A scope in which one task_local has another value.
class MILLRACE_API local_scope {
public:
    explicit local_scope(local_binding added) noexcept : added_{std::move(added)} {}
    local_scope(local_scope&& not_entered) noexcept : added_{std::move(not_entered.added_)} {}

    scope& enter(scope& outer);
    void leave() noexcept;
    void explain_cancel(const scope& /*outer*/) const noexcept {}

private:
    local_binding added_;
    std::shared_ptr<const local_values> values_;
    const local_values* outer_values_ = nullptr;
    lineage lineage_;
    scope scope_;
};

} // namespace detail

/// A value that follows a piece of work from thread to thread, such as the id of a request. The object itself holds
/// nothing and is told apart by its address, so it is usually a global.
template <std::move_constructible T>
class task_local {
public:
    constexpr task_local() noexcept = default;
    task_local(const task_local&) = delete;
    task_local& operator=(const task_local&) = delete;
    ~task_local() = default;

    /// Awaits `work` with get() giving `value`: in `work`, and in all that it awaits or spawns. The value lives until
    /// the last of those has ended. The operation converts to a task.
    ///
    /// Resumes:  where `work` would.
    /// Lifetime: `work` has ended when the task resumes. Jobs that it spawned share the value.
    /// Cancel:   passes to `work`.
    /// Throws:   what `work` threw.
    template <class Value = T, awaitable A>
        requires std::convertible_to<detail::argument_t<Value>, T>
    detail::scoped_wait<detail::local_scope, A> with(Value&& value, A work) const {
        auto shared = std::make_shared<T>(detail::accept(std::forward<Value>(value)));
        return {detail::local_binding{this, std::move(shared)}, std::move(work)};
    }

    /// The value of the innermost with() round the calling task, or null. Tasks that run in parallel share it.
    [[nodiscard]] T* get() const noexcept { return static_cast<T*>(detail::find_local_value(this)); }
};

} // namespace millrace
