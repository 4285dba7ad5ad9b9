#include "flow/pipeline.hpp"

#include <millrace/runtime/spawn.hpp>
#include <millrace/runtime/this_task.hpp>

namespace millrace::detail {

/// Counts a lane from its creation, since a job that is cancelled early never runs.
class pipeline::lane_count {
public:
    explicit lane_count(std::shared_ptr<pipeline> of) : owner{std::move(of)} {
        const monitor::guard lock{owner->monitor_};
        ++owner->lanes_;
    }
    lane_count(lane_count&&) noexcept = default;
    ~lane_count() {
        if (!owner) return;
        const monitor::guard lock{owner->monitor_};
        --owner->lanes_;
    }

    std::shared_ptr<pipeline> owner;
};

class pipeline::stopwatch {
public:
    explicit stopwatch(pipeline_meter& meter) noexcept : meter_{meter} {}
    void restart() noexcept { since_ = std::chrono::steady_clock::now(); }
    void lap(phase step) noexcept {
        const auto began = since_;
        restart();
        meter_.nanoseconds[static_cast<std::size_t>(step)].fetch_add(std::chrono::nanoseconds{since_ - began}.count(),
                                                                     std::memory_order_relaxed);
    }

private:
    pipeline_meter& meter_;
    std::chrono::steady_clock::time_point since_ = std::chrono::steady_clock::now();
};

void pipeline::start(scheduler& owner, stage step, std::size_t window) {
    stage_ = std::move(step);
    stitcher_.emplace(rules, text->origin());
    window_.resize(window);
    const auto lanes = std::min<std::uint64_t>({worker_count(owner), window, text->chunks_left().value_or(unlimited)});
    for (std::uint64_t count = 0; count < lanes; ++count)
        spawn_on(owner, lane(lane_count{shared_from_this()}), priority::background, stop_.get_token());
}

task<void> pipeline::lane(lane_count alive) {
    pipeline& self = *alive.owner;
    try {
        while (co_await self.run_chunk()) co_await yield();
    } catch (...) {
        const monitor::guard lock{self.monitor_};
        if (!self.lane_failure_) self.lane_failure_ = std::current_exception();
        self.end_ticket_ = 0;
    }
}

task<bool> pipeline::run_chunk() {
    std::optional<feed::claim> claim;
    std::uint64_t ticket = 0;
    co_await monitor_.until([&] {
        if (claimed_ >= end_ticket_ || text->exhausted()) return true;
        if (!text->can_claim() || claimed_ - delivered_ == window_.size()) return false; // P1
        claim = text->take_claim();
        ticket = claimed_++;
        return true;
    });
    if (!claim) co_return false;

    stopwatch watch{*meter};
    feed::raw_chunk piece = co_await text->read(*claim);
    watch.lap(phase::read);
    if (claim->kind == feed::claim::from::sequence) {
        {
            const monitor::guard lock{monitor_};
            text->release(piece);
        }
        // Inflating is the serial step. Let the next lane go on with it here, without waiting for a
        // worker to wake, and let that worker take this chunk.
        if (text->source().compressed) co_await yield();
        watch.restart();
    }
    text->decode(piece);
    watch.lap(phase::decode);
    stitcher_->scan_from_guess(piece);
    watch.lap(phase::scan);

    bool wanted = false;
    co_await monitor_.until(
        [&] {
            wanted = ticket < end_ticket_;
            return !wanted || stitched_ == ticket;
        },
        wait_line::any);
    if (!wanted) co_return false;
    watch.restart();
    slot result{.product = nullptr, .failure = nullptr, .stored_bytes_done = piece.stored_bytes_done};
    block records = stitcher_->stitch(std::move(piece));
    result.last = stitcher_->ended();
    {
        const monitor::guard lock{monitor_};
        ++stitched_;
        if (result.last) end_ticket_ = std::min(end_ticket_, ticket + 1);
    }
    watch.lap(phase::stitch);

    const bool more = !result.last;
    finish_chunk(ticket, records, std::move(result));
    watch.lap(phase::convert);
    co_return more;
}

void pipeline::finish_chunk(std::uint64_t ticket, block& records, slot result) {
    try {
        records.verify(rules);
        if (records.text.size() != 0) result.product = stage_(records);
        result.failure = records.failure;
    } catch (...) {
        result.failure = std::current_exception();
    }
    const monitor::guard lock{monitor_};
    if (result.failure) end_ticket_ = std::min(end_ticket_, ticket + 1); // P2
    window_[ticket % window_.size()] = std::move(result);
}

task<std::shared_ptr<void>> pipeline::next() {
    while (!current_.last && !current_.failure) {
        co_await monitor_.until(
            [this] {
                std::optional<slot>& front = window_[delivered_ % window_.size()];
                if (!front) {
                    if (lane_failure_) std::rethrow_exception(lane_failure_);
                    if (lanes_ == 0) throw cancelled{}; // Their executor has shut down.
                    return false;
                }
                front->stored_bytes_done = std::max(front->stored_bytes_done, current_.stored_bytes_done);
                current_ = *std::exchange(front, std::nullopt);
                ++delivered_;
                return true;
            },
            wait_line::second);
        if (current_.product) co_return std::move(current_.product);
    }
    if (current_.failure) std::rethrow_exception(current_.failure);
    co_return nullptr;
}

progress pipeline::delivered() const noexcept {
    const std::optional<std::uint64_t> total = text->source().stored_size;
    return {current_.last && !current_.failure ? total.value_or(current_.stored_bytes_done)
                                               : current_.stored_bytes_done,
            total};
}

void pipeline::stop() noexcept {
    stop_.request_stop();
    if (text) text->source().abandon();
}

task<void> pipeline::join() {
    co_await monitor_.until([this] { return lanes_ == 0; }, wait_line::second, on_cancel::keep_waiting);
    window_.clear();
    current_.failure = lane_failure_ = nullptr;
    stage_ = nullptr;
    text.reset();
}

} // namespace millrace::detail
