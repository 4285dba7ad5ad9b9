#include <millrace/io/detail/operation.hpp>
#include <millrace/io/timer.hpp>

#include <algorithm>

namespace millrace {

task<void> sleep_for(std::chrono::duration<double> length) {
    constexpr decltype(length) longest = std::chrono::years{100}; // So that the deadline cannot overflow.
    const auto wait =
        std::chrono::ceil<std::chrono::nanoseconds>(std::min(std::max(decltype(length)::zero(), length), longest));
    const auto deadline = std::chrono::steady_clock::now().time_since_epoch() + wait;
    co_await detail::io_operation{detail::io_kind::sleep, nullptr, nullptr, 0,
                                  static_cast<std::uint64_t>(deadline.count())};
}

} // namespace millrace
