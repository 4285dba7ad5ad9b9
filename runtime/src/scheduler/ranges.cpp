#include <millrace/runtime/detail/ranges.hpp>
#include <millrace/runtime/this_task.hpp>
#include <millrace/runtime/timer.hpp>
#include <millrace/runtime/when_all.hpp>

#include <algorithm>
#include <chrono>

namespace millrace::detail {
namespace {

using namespace std::chrono_literals;

/// A piece should take long enough to hide its own cost, and a slice should not keep other work waiting.
constexpr auto piece_time = 20us;
constexpr auto slice_time = 200us;

/// What one lane has left. It takes pieces from the front, and a lane that has run out takes the back half.
struct alignas(cache_line_bytes) share {
    spin_lock lock;
    std::size_t begin = 0;
    std::size_t end = 0;

    std::pair<std::size_t, std::size_t> take_front(std::size_t most) noexcept {
        const std::lock_guard guard{lock};
        const std::size_t first = begin;
        begin += std::min(most, (end - begin + 1) / 2);
        return {first, begin};
    }

    bool steal_from(share& victim) noexcept {
        std::unique_lock guard{victim.lock};
        const std::size_t last = victim.end;
        const std::size_t first = victim.end -= (victim.end - victim.begin + 1) / 2;
        guard = {};
        const std::lock_guard own{lock};
        begin = first;
        end = last;
        return first != last;
    }
};

task<void> run_lane(std::span<share> shares, std::size_t lane, std::size_t largest_piece, range_body& body) {
    const scope& home = co_await current_scope{};
    const auto steal = [&] {
        for (std::size_t step = 1; step < shares.size(); ++step) {
            if (shares[lane].steal_from(shares[(lane + step) % shares.size()])) return true;
        }
        return false;
    };
    std::size_t piece = 1;
    auto slice_began = millrace::now();
    for (auto piece_began = slice_began;;) {
        if (home.stop_requested()) throw cancelled{};
        const auto [begin, end] = shares[lane].take_front(piece);
        if (begin == end) {
            if (!steal()) co_return;
            piece = 1; // What is left over is likely the slow part.
            continue;
        }
        body.run(lane, begin, end);
        const auto now = millrace::now();
        const auto took = now - std::exchange(piece_began, now);
        if (took < piece_time) piece = std::min(piece * (took < piece_time / 8 ? 8 : 2), largest_piece);
        if (took > 4 * piece_time)
            piece = std::max<std::size_t>(piece / static_cast<std::size_t>(took / piece_time), 1);
        if (now - slice_began < slice_time) continue;
        co_await yield();
        piece_began = slice_began = millrace::now();
    }
}

/// Enough that some can compute while others wait, and few enough to bound what they hold.
constexpr std::size_t awaited_lanes_per_worker = 16;

task<void> await_lane(std::atomic<std::size_t>& next, std::size_t count, awaited_body& body) {
    const scope& home = co_await current_scope{};
    auto slice_began = millrace::now();
    for (std::size_t index = next++; index < count; index = next++) {
        if (home.stop_requested()) throw cancelled{};
        co_await body.start(index);
        if (millrace::now() - slice_began < slice_time) continue;
        co_await yield();
        slice_began = millrace::now();
    }
}

} // namespace

task<void> await_indices(std::size_t count, awaited_body& body) {
    const scope& home = co_await current_scope{};
    std::atomic<std::size_t> next{0};
    std::vector<task<void>> lanes(std::min(count, awaited_lanes_per_worker * worker_count(home.owner())));
    for (task<void>& lane : lanes) lane = await_lane(next, count, body);
    co_await when_all(std::move(lanes));
}

task<void> run_ranges(std::size_t count, range_body& body) {
    const scope& home = co_await current_scope{};
    std::vector<share> shares(std::min(count, worker_count(home.owner())));
    std::vector<task<void>> lanes;
    lanes.reserve(shares.size());
    for (std::size_t lane = 0; lane < shares.size(); ++lane) {
        shares[lane].begin = count / shares.size() * lane;
        shares[lane].end = lane + 1 == shares.size() ? count : count / shares.size() * (lane + 1);
        // Cheap items can make pieces large just before expensive items begin, so there is a ceiling.
        lanes.push_back(run_lane(shares, lane, count / (32 * shares.size()) + 1, body));
    }
    co_await when_all(std::move(lanes));
}

} // namespace millrace::detail
