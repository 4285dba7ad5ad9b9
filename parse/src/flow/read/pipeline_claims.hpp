#pragma once

// This file has the members of `pipeline` that run under its lock. They decide which lane gets which work.

#include "flow/read/pipeline.hpp"

namespace millrace::detail {

template <flow_product Product>
void pipeline<Product>::hand_in(lane& own) noexcept {
    outcome done = *std::exchange(own.done, std::nullopt);
    input_state& of = *done.of;
    if (!std::exchange(of.planned, true) && of.place.index == 0) {
        wanted_inputs_ = of.place.count;
        this->set_limits(budget_.window());
    }
    if (done.failure) wanted_inputs_ = std::min(wanted_inputs_, of.place.index + 1); // F2
    if (done.failure || done.last) of.has_more = false;

    const std::size_t bytes = done.made.product ? done.made.product->held_bytes() : 0;
    this->fill(done.slot, std::move(done.made), bytes, std::move(done.failure));
    if (--of.unfinished != 0 || of.has_more) return;
    this->fill(of.end_slot, std::nullopt);
    own.finished.splice(own.finished.end(), open_, done.of);
    if (open_.empty() && opened_inputs_ >= wanted_inputs_) this->end();
}

/// Returns false if the lane must wait. If it returns true without giving the lane any work, the lane is done.
template <flow_product Product>
bool pipeline<Product>::find_work(lane& own) {
    if (this->has_failed() || !own.finished.empty()) return true;
    if (!stitched_.empty()) {
        own.job = std::move(stitched_.front());
        stitched_.pop_front();
        return true;
    }
    std::size_t share = 1;
    for (auto each = open_.begin(); each != open_.end() && each->place.index < wanted_inputs_; ++each) {
        if (!each->has_more) continue;
        if (each->planned && each->text->can_claim()) {
            const std::size_t reserved = each->text->next_claim().size * each->growth;
            if (!this->has_room(reserved, share) && !this->is_first(each->end_slot)) return false;
            own.job = claim_chunk(each);
            return true;
        }
        share = 2; // F1
    }
    if (opened_inputs_ >= wanted_inputs_) return open_.empty() || open_.front().place.index >= wanted_inputs_;
    if (opened_inputs_ != 0 && (open_.size() >= budget_.most_open_inputs() || !this->has_room(0, 2))) return false;
    own.to_open = claim_input();
    return true;
}

template <flow_product Product>
auto pipeline<Product>::claim_chunk(typename input_list::iterator of) -> std::unique_ptr<chunk_job> {
    auto job = std::make_unique<chunk_job>();
    job->of = of;
    job->after = std::make_shared<relay<chunk_job>>(false);
    job->slot = this->claim(of->text->next_claim().size * of->growth, of->end_slot);
    job->before = std::exchange(of->last_relay, job->after);
    job->what = of->text->take_claim();
    if (job->what.last) of->has_more = false;
    ++of->unfinished;
    return job;
}

template <flow_product Product>
auto pipeline<Product>::claim_input() -> typename input_list::iterator {
    const ticket opening_slot = this->claim(0);
    const ticket end_slot = this->claim(0);
    input_state& next = open_.emplace_back();
    next.place.index = opened_inputs_++;
    next.opening_slot = opening_slot;
    next.end_slot = end_slot;
    return std::prev(open_.end());
}

} // namespace millrace::detail
