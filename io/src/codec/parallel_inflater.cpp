#include "codec/parallel_inflater.hpp"

#include <millrace/runtime/detail/tracing.hpp>
#include <millrace/runtime/this_task.hpp>

#include <algorithm>

namespace millrace::detail {

std::shared_ptr<parallel_inflater> parallel_inflater::make(std::shared_ptr<input> stored, const codec_format& format,
                                                           inflate_limits limits) {
    if (format.make_cutter == nullptr || stored->size.value_or(0) <= run_cutter::step_bytes) return nullptr;
    if (worker_count(current_scheduler()) < 2) return nullptr;
    return std::make_shared<parallel_inflater>(std::move(stored), format, limits);
}

// The run that is being read is outside the window, and may take a quarter of the budget.
parallel_inflater::parallel_inflater(std::shared_ptr<input> stored, const codec_format& format, inflate_limits limits)
    : ordered_window{{worker_count(current_scheduler()) + 2, limits.ahead_bytes / 4 * 3},
                     shared_account(limits.account)},
      stored_{std::move(stored)}, format_{format}, inflate_limits_{limits},
      cutter_{format.make_cutter(limits.ahead_bytes / 4)} {}

task<std::size_t> parallel_inflater::read(std::span<std::byte> into) {
    if (!std::exchange(has_started_, true)) launch(owner_, cut_runs());
    while (unread_.empty() && !has_ended_) co_await advance();
    const std::size_t count = std::min(into.size(), unread_.size());
    std::ranges::copy(unread_.first(count), into.begin());
    unread_ = unread_.subspan(count);
    co_return count;
}

task<void> parallel_inflater::advance() {
    if (current_) {
        const auto locked = lock();
        spares_.push_back(std::move(current_));
    }
    current_ = *co_await next();
    position_ = current_->offset;
    if (std::exchange(member_offset_, current_->member_offset) != current_->member_offset) member_text_read_ = 0;
    if (current_->text) {
        member_text_read_ += current_->text->size();
        unread_ = *current_->text;
        lacks_closing_member_ = current_->inflater->lacks_closing_member();
        co_return;
    }
    has_ended_ = true;
    co_await close();
    current_.reset();
    spares_.clear();
    cutter_.reset();
}

std::unique_ptr<member_run> parallel_inflater::take_spare() {
    const auto locked = lock();
    if (spares_.empty()) return std::make_unique<member_run>();
    std::unique_ptr<member_run> spare = std::move(spares_.back());
    spares_.pop_back();
    return spare;
}

task<void> parallel_inflater::cut_runs() {
    for (;;) {
        std::unique_ptr<member_run> run = take_spare();
        run->text.reset();
        const std::exception_ptr failure = (co_await as_result(cutter_->cut(*stored_, *run))).error();
        const std::size_t bytes = run->packed.empty() ? 0 : run->packed.size() + run->likely_bytes;
        ticket place;
        co_await until([&] {
            if (!has_room(bytes)) return false;
            place = claim(bytes);
            return true;
        });
        if (!failure && !run->packed.empty()) {
            launch(owner_, inflate_run(std::move(run), place));
            continue;
        }
        const auto locked = lock();
        fill(place, failure ? std::nullopt : std::optional{std::move(run)}, 0, failure);
        co_return;
    }
}

task<void> parallel_inflater::inflate_run(std::unique_ptr<member_run> run, ticket place) {
    if (!run->inflater) run->inflater = format_.make_codec(inflate_limits_);
    // With a byte to spare, a member that is longer than it claims fills the room, and no other member does.
    const std::span<std::byte> text = run->memory.reset(run->most_inflated_bytes + 1);
    std::size_t inflated = 0;
    std::span<std::byte> rest = run->packed;
    bool is_sound = true;
    while (is_sound && !rest.empty()) {
        // A large member goes in slices, so that it does not hold the worker for long.
        constexpr std::size_t most_slice_bytes = std::size_t{512} << 10U;
        std::span<std::byte> slice = rest.first(std::min(rest.size(), most_slice_bytes));
        std::span<std::byte> room = text.subspan(inflated, std::min(text.size() - inflated, run->step_bytes));
        const std::size_t offered = slice.size();
        const std::size_t inflated_if_full = inflated + room.size();
        while (is_sound && !slice.empty() && !room.empty()) is_sound = run->inflater->inflate(slice, room).empty();
        inflated = inflated_if_full - room.size();
        is_sound = is_sound && inflated != text.size();
        rest = rest.subspan(offered - slice.size());
        trace_stage("inflate", offered - slice.size());
        if (!rest.empty()) co_await yield();
    }
    if (is_sound && run->inflater->at_member_end()) run->text = text.first(inflated);
    const std::size_t bytes = run->packed.size() + inflated;
    const auto locked = lock();
    fill(place, std::move(run), bytes);
}

} // namespace millrace::detail
