#include "codec/parallel_inflater.hpp"

#include "codec/peeked_input.hpp"

#include <millrace/runtime/detail/tracing.hpp>
#include <millrace/runtime/this_task.hpp>

#include <algorithm>

namespace millrace::detail {
namespace {

// Long enough to pay for a job, and short enough to stay in the caches until it is parsed.
constexpr std::size_t usual_run_bytes = std::size_t{512} << 10U;
constexpr std::size_t cutting_step_bytes = std::size_t{64} << 10U;

} // namespace

std::shared_ptr<parallel_inflater> parallel_inflater::make(std::shared_ptr<input> stored, const codec_format& format,
                                                           inflate_limits limits) {
    if (format.measure_member == nullptr || stored->size.value_or(0) <= cutting_step_bytes) return nullptr;
    if (worker_count(current_scheduler()) < 2) return nullptr;
    return std::make_shared<parallel_inflater>(std::move(stored), format, limits);
}

// The run that is being read is outside the window, and may take a quarter of the budget.
parallel_inflater::parallel_inflater(std::shared_ptr<input> stored, const codec_format& format, inflate_limits limits)
    : ordered_window{{worker_count(current_scheduler()) + 2, limits.ahead_bytes / 4 * 3},
                     shared_account(limits.account)},
      stored_{std::move(stored)}, format_{format}, inflate_limits_{limits} {}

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
    if (current_->text) {
        unread_ = *current_->text;
        lacks_closing_member_ = current_->inflater->lacks_closing_member();
        co_return;
    }
    has_ended_ = true;
    co_await close();
    current_.reset();
    spares_.clear();
    uncut_ = std::vector<std::byte>{};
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
        const std::exception_ptr failure = (co_await as_result(cut(*run))).error();
        const std::size_t bytes = run->packed.size() + run->most_inflated_bytes;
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

// Leaves the run empty at the end of the input, and at a member that is too large or cannot be measured.
task<void> parallel_inflater::cut(member_run& run) {
    const std::size_t most_bytes = inflate_limits_.ahead_bytes / 4;
    const std::size_t wanted_bytes = std::min(usual_run_bytes, most_bytes);
    std::vector<std::byte>& bytes = run.packed;
    bytes.assign(uncut_.begin(), uncut_.end());
    run.offset = cut_bytes_;
    run.most_inflated_bytes = 0;
    run.text.reset();
    std::size_t length = 0;
    while (std::max(length, run.most_inflated_bytes) < wanted_bytes) {
        const member_extent member = format_.measure_member(std::span{bytes}.subspan(length));
        const std::size_t held = bytes.size();
        const bool is_too_large =
            member.most_inflated_bytes > most_bytes - run.most_inflated_bytes || member.packed_bytes > most_bytes;
        if (member.when == member_extent::known::never || is_too_large) break;
        if (member.when == member_extent::known::now) {
            length += member.packed_bytes;
            run.most_inflated_bytes += member.most_inflated_bytes;
            continue;
        }
        // Steps that grow with the member keep measuring it again linear.
        bytes.resize(held + std::max(cutting_step_bytes, (held - length) / 4));
        const std::size_t count = co_await read_on(*stored_, run.offset + held, std::span{bytes}.subspan(held));
        bytes.resize(held + count);
        if (count == 0) break;
    }
    uncut_.assign(bytes.begin() + static_cast<std::ptrdiff_t>(length), bytes.end());
    bytes.resize(length);
    cut_bytes_ += length;
}

task<void> parallel_inflater::inflate_run(std::unique_ptr<member_run> run, ticket place) {
    if (!run->inflater) run->inflater = format_.make_codec(inflate_limits_);
    // With a byte to spare, a member that is longer than it claims fills the room, and no other does.
    const std::span<std::byte> text = run->memory.reset(run->most_inflated_bytes + 1);
    std::span<std::byte> room = text;
    std::span<std::byte> rest = run->packed;
    bool is_sound = true;
    while (is_sound && !rest.empty()) {
        // A large member goes in slices, so that it does not hold the worker for long.
        std::span<std::byte> slice = rest.first(std::min(rest.size(), usual_run_bytes));
        const std::size_t offered = slice.size();
        while (is_sound && !slice.empty()) is_sound = run->inflater->inflate(slice, room).empty() && !room.empty();
        rest = rest.subspan(offered);
        trace_stage("inflate", offered);
        if (!rest.empty()) co_await yield();
    }
    if (is_sound && run->inflater->at_member_end()) run->text = text.first(text.size() - room.size());
    const std::size_t bytes = run->packed.size() + text.size();
    const auto locked = lock();
    fill(place, std::move(run), bytes);
}

} // namespace millrace::detail
