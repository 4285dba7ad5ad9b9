#include <millrace/runtime/ticker.hpp>
#include <millrace/runtime/timer.hpp>

#include <algorithm>

namespace millrace {

// The period is rounded to the nearest nanosecond, since an error in it would add up from tick to tick.
ticker::ticker(std::chrono::duration<double> period) {
    if (!(period >= std::chrono::nanoseconds{1})) throw usage_error{"a ticker needs a period above zero"};
    period_ =
        std::chrono::round<detail::instant::duration>(std::min<decltype(period)>(period, std::chrono::years{100}));
    due_ = now() + period_;
}

bool ticker::next_operation::attempt() {
    const detail::instant time = alarm_->now();
    if (time < ticker_->due_) {
        if (!alarm_->is_set()) alarm_->set(ticker_->due_);
        return false;
    }
    const auto skipped = (time - ticker_->due_) / ticker_->period_;
    ticker_->due_ += (skipped + 1) * ticker_->period_;
    skipped_ = static_cast<std::size_t>(skipped);
    return true;
}

std::size_t ticker::next_operation::await_resume() {
    alarm_->stop();
    waiter::await_resume();
    return skipped_;
}

} // namespace millrace
