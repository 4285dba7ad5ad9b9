#pragma once

#include "support/support.hpp"

#include <memory>

/// Random programs of composed waits. To have an awaitable covered, add a file to this folder with a
/// token_source for it and a source_kind, as in runtime_sources.cpp.
namespace test::properties {

/// Something that tokens go into and come out of: values, permits, bytes, lines, connections.
/// The property: all that was supplied has been delivered by take(), or is still there.
class token_source {
public:
    token_source() = default;
    token_source(const token_source&) = delete;
    token_source& operator=(const token_source&) = delete;
    virtual ~token_source() = default;

    /// Awaited first, and never cancelled.
    virtual mr::task<void> open() { co_return; }
    /// Adds some tokens, and gives their number. It may be cancelled, and has then added none.
    virtual mr::task<std::size_t> supply() = 0;
    /// Waits for some tokens, and gives their number.
    virtual mr::task<std::size_t> take() = 0;
    /// Awaited last, and never cancelled: removes and counts what is still there.
    virtual mr::task<std::size_t> drain() = 0;

    /// Whether several take() may wait at once. If not, the program holds a lock round each.
    [[nodiscard]] virtual bool takes_may_overlap() const { return true; }
    /// Whether a take() that loses a when_any has taken nothing. That fails only where the test's own code takes.
    [[nodiscard]] virtual bool yields_to_winner() const { return true; }
};

/// Awaited by a coroutine whose one remaining wait is the library's. The wait then has the standing in a race that
/// it would have as a child of the when_any itself.
struct stand_aside : std::suspend_always {
    using knows_tasks = void;

    template <mr::detail::task_promise Promise>
    [[nodiscard]] bool await_suspend(std::coroutine_handle<Promise> self) const noexcept {
        self.promise().forwards = true;
        return false;
    }
};

/// One at namespace scope adds a source to every random program.
struct source_kind {
    using maker = std::unique_ptr<token_source> (*)();
    enum backend : bool { any_backend, real_backend };

    source_kind(const char* called, maker how, backend needs = any_backend) noexcept
        : name{called}, make{how}, runs_on{needs}, next{std::exchange(first, this)} {}

    inline static const source_kind* first = nullptr;
    const char* name;
    maker make;
    backend runs_on;
    const source_kind* next;
};

template <std::derived_from<token_source> Source>
std::unique_ptr<token_source> make_source() {
    return std::make_unique<Source>();
}

} // namespace test::properties
