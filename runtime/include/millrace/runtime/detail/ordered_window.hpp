#pragma once

#include <millrace/detail/assert.hpp>
#include <millrace/runtime/detail/memory_account.hpp>
#include <millrace/runtime/detail/monitor.hpp>
#include <millrace/runtime/spawn.hpp>

#include <list>
#include <memory>
#include <optional>
#include <vector>

namespace millrace::detail {

/// How much may have been claimed and not yet delivered.
struct window_limits {
    std::size_t slots = 1;
    std::size_t bytes = 0;
};

/// Work that background jobs, the lanes, do in any order, and that one consumer takes in order. A slot is claimed with
/// a charge of bytes, filled with a product and the bytes that it really holds, and freed by its delivery. With an
/// account, those bytes count against the executor's budget too, and the lanes run ahead only while the budget has
/// room. The window must be owned by a std::shared_ptr.
///
/// P1: products are delivered in the order of their slots.
/// P2: nothing is delivered after the first failure.
/// P3: the lanes own the window, so it lives until they have ended.
template <std::movable Product>
class ordered_window : public std::enable_shared_from_this<ordered_window<Product>> {
    struct slot {
        std::size_t bytes = 0;
        memory_charge held;
        bool filled = false;
        std::optional<Product> product;
        std::exception_ptr failure;
    };
    class lane_count;

public:
    using ticket = typename std::list<slot>::iterator;
    class closing;

    explicit ordered_window(window_limits most = {}, std::shared_ptr<memory_account> account = nullptr)
        : account_{std::move(account)}, limits_{most} {}
    ordered_window(const ordered_window&) = delete;
    ordered_window& operator=(const ordered_window&) = delete;
    virtual ~ordered_window() { MILLRACE_ASSERT(lanes_ == 0, "P3"); }

    /// Runs `work` as a background job that close() cancels. If the job cannot be launched, throws or never runs, the
    /// consumer gets that failure at the first slot that is not filled.
    void launch(scheduler& owner, task<void> work) {
        lane_count alive{this->shared_from_this(), std::move(work)};
        job<void> lane;
        try {
            lane = spawn_on(owner, run_lane(std::move(alive)), priority::background);
            if (finish_launch(lane)) return;
        } catch (...) {
            // This comes first, or the consumer could take the cancel for the cause.
            fail_launch(std::current_exception());
            lane.cancel();
            throw;
        }
        lane.cancel();
    }

    /// Waits until `attempt` succeeds under the lock. Only the attempt of the longest waiter is tried.
    template <std::predicate Attempt>
    wait_operation<Attempt> until(Attempt attempt) noexcept {
        return monitor_.until(std::move(attempt));
    }
    monitor::guard lock() { return monitor::guard{monitor_}; }

    // The following members must be called under the lock.

    void set_limits(window_limits most) noexcept { limits_ = most; }

    /// Whether one more slot keeps within the limits, or within a `share`th of them. An empty window always has room.
    [[nodiscard]] bool has_room(std::size_t bytes, std::size_t share = 1) const noexcept {
        if (slots_.empty()) return true;
        return slots_.size() < limits_.slots / share && bytes_ + bytes <= limits_.bytes / share &&
               (!account_ || account_->has_room(bytes));
    }
    [[nodiscard]] bool is_first(ticket place) const noexcept { return place == slots_.begin(); }
    [[nodiscard]] bool is_stopped() const noexcept { return stopped_; }
    [[nodiscard]] bool has_failed() const noexcept { return lane_failure_ != nullptr; }

    ticket claim(std::size_t bytes) { return claim(bytes, slots_.end()); }
    /// For a run of products whose number is not known yet: a slot that is never filled marks its end.
    ticket claim(std::size_t bytes, ticket before) {
        const auto place = slots_.emplace(before);
        charge(*place, bytes);
        return place;
    }

    /// A `failure` is thrown after the product has been delivered. With neither a product nor a failure, the slot is
    /// just removed.
    void fill(ticket place, std::optional<Product> product, std::size_t bytes = 0,
              std::exception_ptr failure = nullptr) noexcept {
        MILLRACE_ASSERT(!place->filled, "P1");
        charge(*place, product ? bytes : 0);
        place->held = {account_, place->bytes};
        place->filled = true;
        place->product = std::move(product);
        place->failure = std::move(failure);
        if (!place->product && !place->failure) slots_.erase(place);
    }

    /// No more slots will be claimed.
    void end() noexcept { ended_ = true; }

    // The following members are for the consumer.

    /// The next product, or nothing after the last.
    ///
    /// Resumes:  on any worker of the awaiting task's executor.
    /// Lifetime: the window must outlive the await.
    /// Cancel:   takes nothing.
    /// Throws:   the first failure, cancelled.
    task<std::optional<Product>> next() {
        std::optional<Product> product;
        if (!met_failure_) co_await monitor_.until([this, &product] { return take(product); }, wait_line::second);
        if (!product && met_failure_) std::rethrow_exception(met_failure_);
        co_return product;
    }

    /// Cancels the lanes without waiting for them.
    virtual void stop() noexcept {
        std::vector<job<void>> running;
        {
            const monitor::guard lock{monitor_};
            stopped_ = true;
            running.swap(jobs_);
        }
        for (const job<void>& lane : running) lane.cancel(); // Outside the lock, which a cancelled wait takes (C2).
    }

    /// Stops, and gives the consumer `failure` in place of all that has not been delivered.
    void abort(std::exception_ptr failure) noexcept {
        {
            const monitor::guard lock{monitor_};
            lane_failure_ = std::move(failure);
            aborted_ = true;
        }
        stop();
    }

    /// Stops, waits for the lanes even if the awaiter is cancelled, and drops what was not delivered.
    /// It needs no memory, so it cannot fail.
    closing close() noexcept {
        stop();
        return closing{*this};
    }

protected:
    [[nodiscard]] const std::shared_ptr<memory_account>& account() const noexcept { return account_; }

    /// The last step of close(). No lane is left.
    virtual void clear() noexcept {
        slots_.clear();
        met_failure_ = lane_failure_ = nullptr;
    }

private:
    static task<void> run_lane(lane_count alive);

    /// Returns false if the lane was launched too late for stop() to cancel it.
    bool finish_launch(const job<void>& lane) {
        const monitor::guard lock{monitor_};
        if (jobs_.size() == jobs_.capacity()) std::erase_if(jobs_, [](const job<void>& each) { return each.done(); });
        if (!stopped_) jobs_.push_back(lane);
        --launching_;
        return !stopped_;
    }

    void fail_launch(std::exception_ptr failure) noexcept {
        const monitor::guard lock{monitor_};
        if (!lane_failure_) lane_failure_ = std::move(failure);
        --launching_;
    }

    void charge(slot& place, std::size_t bytes) noexcept { bytes_ += bytes - std::exchange(place.bytes, bytes); }

    bool take(std::optional<Product>& product) {
        if (slots_.empty() || !slots_.front().filled || aborted_) {
            if (slots_.empty() && ended_ && !aborted_) return true;
            met_failure_ = lane_failure_;
            if (!met_failure_ && lane_dropped_ && launching_ == 0) throw cancelled{}; // Its executor has shut down.
            return met_failure_ != nullptr;
        }
        if (account_ && slots_.front().bytes != 0) account_->made_progress();
        charge(slots_.front(), 0);
        product = std::move(slots_.front().product);
        MILLRACE_ASSERT(!met_failure_, "P2");
        met_failure_ = std::move(slots_.front().failure);
        slots_.pop_front();
        return true;
    }

    const std::shared_ptr<memory_account> account_;
    monitor monitor_{"room in the window", "the next product of the lanes"}; ///< Guards what follows.
    window_limits limits_;
    std::list<slot> slots_;
    std::size_t bytes_ = 0;
    std::size_t lanes_ = 0;
    std::size_t launching_ = 0; ///< A launch that fails drops its lane before it can say why.
    std::vector<job<void>> jobs_;
    bool stopped_ = false;
    bool aborted_ = false;
    bool ended_ = false;
    bool lane_dropped_ = false;
    std::exception_ptr lane_failure_;

    std::exception_ptr met_failure_; ///< Only the consumer touches this.
};

/// Counts a lane from its creation, since a job that is cancelled early never runs.
template <std::movable Product>
class ordered_window<Product>::lane_count {
public:
    lane_count(std::shared_ptr<ordered_window> of, task<void> lane) : work{std::move(lane)}, window_{std::move(of)} {
        const monitor::guard lock{window_->monitor_};
        ++window_->lanes_;
        ++window_->launching_;
    }
    lane_count(lane_count&&) noexcept = default;
    ~lane_count() {
        if (!window_) return;
        work = {}; // Whatever the lane's frame holds is gone by the time that close() returns.
        const monitor::guard lock{window_->monitor_};
        if (!finished && !failure) window_->lane_dropped_ = true;
        if (!window_->lane_failure_) window_->lane_failure_ = failure;
        failure = nullptr;
        --window_->lanes_;
    }

    task<void> work;
    bool finished = false;
    std::exception_ptr failure;

private:
    std::shared_ptr<ordered_window> window_;
};

template <std::movable Product>
task<void> ordered_window<Product>::run_lane(lane_count alive) {
    try {
        co_await alive.work;
        alive.finished = true;
    } catch (...) {
        alive.failure = std::current_exception();
    }
}

template <std::movable Product>
class [[nodiscard]] ordered_window<Product>::closing final : public waiter {
public:
    explicit closing(ordered_window& window) noexcept
        : waiter{window.monitor_, wait_line::second, on_cancel::keep_waiting}, window_{&window} {}

    void await_resume() {
        waiter::await_resume();
        window_->clear();
    }

private:
    bool attempt() override { return window_->lanes_ == 0; }

    ordered_window* window_;
};

} // namespace millrace::detail
