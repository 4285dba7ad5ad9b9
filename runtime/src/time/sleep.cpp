#include "scheduler/scheduler.hpp"

#include <millrace/runtime/ticker.hpp>
#include <millrace/runtime/timer.hpp>

namespace millrace {

std::chrono::steady_clock::time_point now() noexcept {
    const detail::worker* const self = detail::worker::current();
    return self != nullptr ? self->owner().time().now() : std::chrono::steady_clock::now();
}

namespace detail {

// Even a deadline that has passed goes through the wheel, so that a loop of sleeps lets other tasks run.
void sleep_wait::begin() {
    describe(purpose_);
    timekeeper& time = owner().time();
    deadline = limit_.counted_from(time.now());
    on_expiry = [](timer_entry& self) noexcept { static_cast<sleep_wait&>(self).complete(); };
    time.start(*this);
}

void sleep_wait::abort() noexcept {
    if (!wheel->remove(*this)) return;
    withdrawn_ = true;
    complete();
}

void sleep_wait::await_resume() {
    settle();
    if (withdrawn_) throw cancelled{};
}

} // namespace detail

// The period is rounded to the nearest nanosecond, since an error in it would add up from tick to tick.
ticker::ticker(std::chrono::duration<double> period) : follows_an_executor_{detail::worker::current() != nullptr} {
    if (!(period >= std::chrono::nanoseconds{1})) throw usage_error{"a ticker needs a period above zero"};
    period_ =
        std::chrono::round<detail::instant::duration>(std::min<decltype(period)>(period, std::chrono::years{100}));
    due_ = now() + period_;
}

void ticker::next_operation::prepare(detail::promise_base& task) noexcept {
    waiting_task_ = &task;
    const detail::timekeeper& time = task.home->owner().time();
    if (!std::exchange(ticker_->follows_an_executor_, true) && time.is_virtual())
        ticker_->due_ = time.now() + ticker_->period_;
    set_limit(detail::time_limit{ticker_->due_});
}

std::size_t ticker::next_operation::await_resume() {
    sleep_wait::await_resume();
    detail::race_claim claim{*waiting_task_};
    if (claim.lost()) throw cancelled{};
    claim.win();
    const auto skipped = (owner().time().now() - ticker_->due_) / ticker_->period_;
    ticker_->due_ += (skipped + 1) * ticker_->period_;
    return static_cast<std::size_t>(skipped);
}

} // namespace millrace
