#include "scheduler/scheduler.hpp"

#include <millrace/runtime/ticker.hpp>

namespace millrace {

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
