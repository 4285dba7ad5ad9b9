#pragma once

#include <millrace/runtime/detail/callable.hpp>
#include <millrace/runtime/moved.hpp>
#include <millrace/runtime/task.hpp>

#include <span>

namespace millrace::detail {

class range_body {
public:
    /// Calls with the same `lane` never overlap. There are at most as many lanes as workers.
    virtual void run(std::size_t lane, std::size_t begin, std::size_t end) = 0;

protected:
    ~range_body() = default;
};

/// Covers [0, count) with calls of `body`, in parallel and in short slices.
MILLRACE_API task<void> run_ranges(std::size_t count, range_body& body);

template <class Run>
task<void> for_each_range(std::size_t count, Run& each) {
    struct body final : range_body {
        explicit body(Run& function) noexcept : wrapped{function} {}
        void run(std::size_t lane, std::size_t begin, std::size_t end) override { wrapped(lane, begin, end); }
        Run& wrapped;
    } adapter{each};
    co_await run_ranges(count, adapter);
}

class awaited_body {
public:
    virtual task<void> start(std::size_t index) = 0;

protected:
    ~awaited_body() = default;
};

/// Awaits `body` for each index in [0, count), a bounded number at once.
MILLRACE_API task<void> await_indices(std::size_t count, awaited_body& body);

template <class Start>
task<void> await_each_index(std::size_t count, Start& start) {
    struct body final : awaited_body {
        explicit body(Start& function) noexcept : wrapped{function} {}
        task<void> start(std::size_t index) override { return wrapped(index); }
        Start& wrapped;
    } adapter{start};
    co_await await_indices(count, adapter);
}

/// Awaits a loop's body. The indices live as long as the body does, so the body may take them by reference.
template <class Function, std::same_as<std::size_t>... Index>
task<void> await_call(const Function& function, Index... indices) {
    auto work = function(std::move(indices)...);
    co_await static_cast<decltype(work)&&>(work);
}

template <class T>
inline constexpr bool is_span = false;
template <class T, std::size_t Size>
inline constexpr bool is_span<std::span<T, Size>> = true;

/// A count, or a named container whose size is read when the loop starts.
template <class Extent>
concept loop_extent = std::integral<std::remove_cvref_t<Extent>> ||
                      (std::is_lvalue_reference_v<Extent> && requires(Extent container) { std::size(container); });

template <std::integral Count>
auto extent_of(Count count) {
    if (std::cmp_less(count, 0)) throw usage_error{"a parallel loop cannot run a negative number of times"};
    return [size = static_cast<std::size_t>(count)] { return size; };
}

template <class Container>
    requires(!std::integral<Container>)
auto extent_of(const Container& container) noexcept {
    return [&container] { return static_cast<std::size_t>(std::size(container)); };
}

inline std::size_t blocks_in(std::size_t count, std::size_t block) noexcept {
    return count / block + (count % block != 0 ? 1 : 0);
}

} // namespace millrace::detail
