#pragma once

#include <millrace/runtime/detail/ranges.hpp>
#include <millrace/runtime/this_task.hpp>

#include <algorithm>
#include <map>
#include <mutex>
#include <vector>

namespace millrace {

enum class append_order : std::uint8_t { any, by_index };

namespace detail {

/// Each lane fills a buffer of its own, and takes the lock once for the whole buffer.
template <class T, class Function>
class appender {
public:
    appender(std::vector<T>& out, const Function& function, append_order order, std::size_t lanes)
        : out_{out}, function_{function}, order_{order}, buffers_(lanes) {}

    void operator()(std::size_t lane, std::size_t begin, std::size_t end) {
        std::vector<T>& buffer = buffers_[lane];
        while (begin != end) {
            const std::size_t first = std::exchange(begin, begin + std::min(end - begin, buffer_size));
            if (buffer.size() < begin - first) buffer.resize(begin - first);
            auto next = buffer.begin();
            for (std::size_t index = first; index != begin; ++index) {
                T scratch{};
                const bool keeps = function_(index, scratch);
                if (std::is_trivially_copyable_v<T> || keeps) *next = std::move(scratch); // No branch for plain values.
                next += keeps ? 1 : 0;
            }
            if (next == buffer.begin()) continue;
            const std::lock_guard guard{lock_};
            std::vector<T>& into = order_ == append_order::any ? out_ : runs_[first];
            into.insert(into.end(), std::make_move_iterator(buffer.begin()), std::make_move_iterator(next));
        }
    }

    void finish() {
        for (auto& [first, run] : runs_)
            out_.insert(out_.end(), std::make_move_iterator(run.begin()), std::make_move_iterator(run.end()));
    }

private:
    static constexpr std::size_t buffer_size = std::max<std::size_t>(32768 / sizeof(T), 16);

    std::vector<T>& out_;
    const Function& function_;
    append_order order_;
    std::vector<std::vector<T>> buffers_;
    spin_lock lock_;
    std::map<std::size_t, std::vector<T>> runs_;
};

template <class T, class Size, class Function>
task<void> append_task(std::vector<T>& out, Size size, Function function, append_order order) {
    const scope& home = co_await current_scope{};
    appender<T, Function> each{out, function, order, worker_count(home.owner())};
    const auto size_before = static_cast<std::ptrdiff_t>(out.size());
    try {
        co_await for_each_range(size(), each);
        each.finish();
    } catch (...) {
        out.erase(out.begin() + size_before, out.end());
        throw;
    }
}

} // namespace detail

/// Calls `function(i, value)` for each i, with a fresh value, and appends the value to `out` if it
/// gives true. To filter indices, set the value to i. The function must not touch `out`.
/// It is a loop like those of parallel.hpp; if it fails, `out` keeps just what it had.
template <std::movable T, detail::loop_extent Extent, class Function>
    requires std::default_initializable<T> && std::predicate<const detail::argument_t<Function>&, std::size_t, T&>
task<void> parallel_append(std::vector<T>& out, Extent&& count, Function&& function,
                           append_order order = append_order::any) {
    return detail::append_task(out, detail::extent_of(count), detail::accept(std::forward<Function>(function)), order);
}

} // namespace millrace
