#pragma once

#include "flow/feed.hpp"

#include <millrace/parse/read/options.hpp>
#include <millrace/runtime/detail/monitor.hpp>

#include <chrono>
#include <functional>
#include <stop_token>

namespace millrace::detail {

enum class phase : std::uint8_t { read, decode, scan, stitch, convert };

/// Totals that the lanes add to and any thread may read.
struct pipeline_meter {
    std::array<std::atomic<std::int64_t>, 5> nanoseconds{};

    [[nodiscard]] std::chrono::nanoseconds time_in(phase step) const noexcept {
        return std::chrono::nanoseconds{nanoseconds[static_cast<std::size_t>(step)].load(std::memory_order_relaxed)};
    }
};

/// The only concurrent parsing code. One lane for each worker takes a chunk through every step, so
/// that its bytes stay in that worker's cache:
///
///     claim -> read -> decode -> scan from a guess -> stitch -> verify -> stage -> deliver
///     in order                                        in order                     in order
///
/// P1: chunks are claimed in file order, and only while fewer than the window are undelivered.
/// P2: the stage sees only verified blocks, and nothing is delivered after the first failure.
/// P3: the lanes own the pipeline, so it lives until their reads have drained.
class pipeline : public std::enable_shared_from_this<pipeline> {
public:
    /// Runs in parallel. It may shorten the block and set its failure. Null means nothing to deliver.
    using stage = std::function<std::shared_ptr<void>(block&)>;

    explicit pipeline(text_rules splitting) : rules{std::move(splitting)} {}

    /// Starts the lanes as background jobs. `text` and `rules` must be final.
    void start(scheduler& owner, stage step, std::size_t window);

    /// The next thing that the stage made, or null at the end. Then throws the failure, if any.
    task<std::shared_ptr<void>> next();

    /// Cancels the lanes. Once it returns, they touch no borrowed input.
    void stop() noexcept;
    /// Waits for the lanes, even if the awaiter is cancelled.
    task<void> join();

    [[nodiscard]] progress delivered() const noexcept;

    text_rules rules;
    std::optional<feed> text;
    std::shared_ptr<pipeline_meter> meter = std::make_shared<pipeline_meter>();

private:
    class lane_count;
    class stopwatch;
    struct slot {
        std::shared_ptr<void> product;
        std::exception_ptr failure;
        std::uint64_t stored_bytes_done = 0;
        bool last = false;
    };

    static task<void> lane(lane_count alive);
    task<bool> run_chunk();
    void finish_chunk(std::uint64_t ticket, block& records, slot result);

    stage stage_;
    std::optional<stitcher> stitcher_;
    std::stop_source stop_;

    monitor monitor_; ///< Guards what follows, and the feed's claims.
    std::vector<std::optional<slot>> window_;
    std::uint64_t claimed_ = 0;
    std::uint64_t stitched_ = 0;
    std::uint64_t delivered_ = 0;
    std::uint64_t end_ticket_ = unlimited; ///< No chunk from this one on is wanted.
    std::size_t lanes_ = 0;
    std::exception_ptr lane_failure_;

    slot current_; ///< The consumer's own: what it took last.
};

} // namespace millrace::detail
