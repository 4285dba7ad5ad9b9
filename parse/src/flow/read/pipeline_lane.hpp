#pragma once

// This file has the members of `pipeline` that run outside its lock, in which a lane does its work.

#include "flow/read/pipeline.hpp"

namespace millrace::detail {

template <flow_product Product>
task<void> pipeline<Product>::run_lane() {
    lane own{meter_.get()};
    for (;;) {
        bool has_found = false;
        // A failed attempt wakes no other waiter (M3), but handing in a result may unblock one. So an attempt that
        // hands in a result reports success even if it found no new work, and the lane then asks for work again.
        const auto exchange_work = [this, &own, &has_found] {
            const bool hands_in = own.done.has_value();
            if (hands_in) hand_in(own);
            has_found = find_work(own);
            return has_found || hands_in;
        };
        co_await this->until(exchange_work);
        if (!has_found) continue;
        if (!own.finished.empty()) {
            std::optional<feed>& text = own.finished.front().text;
            if (auto waiting = text ? text->take_closing() : std::nullopt) co_await *waiting;
            own.finished.clear();
        } else if (own.to_open) {
            co_await open(own);
        } else if (!own.job) {
            co_return;
        } else {
            co_await yield();
            own.watch.restart();
            if (own.job->before) co_await read_and_stitch(own);
            if (own.job) co_await convert(own);
        }
    }
}

template <flow_product Product>
task<void> pipeline<Product>::open(lane& own) {
    const auto next = *std::exchange(own.to_open, std::nullopt);
    outcome done{next, next->opening_slot, {}, nullptr};
    try {
        co_await plan(*next, own.watch);
        done.made = {std::move(next->work.opening),
                     next->place,
                     {0, next->text->source().stored_size},
                     {std::move(next->met), {}}};
        done.last = !next->work.plan;
    } catch (...) {
        done.failure = std::current_exception();
    }
    if (next->place.index == 0 && !done.failure) {
        const std::uint64_t text_bytes = next->text->bytes_left().value_or(unlimited);
        const std::uint64_t chunks =
            done.last ? 0 : text_bytes / std::max<std::size_t>(next->text->next_claim().size, 1);
        const std::uint64_t lanes =
            next->place.count > 1 ? budget_.lanes() : std::min<std::uint64_t>(budget_.lanes(), chunks);
        for (std::uint64_t started = 1; started < lanes; ++started) this->launch(owner_, run_lane());
    }
    own.done = std::move(done);
}

template <flow_product Product>
task<void> pipeline<Product>::plan(input_state& next, stopwatch& watch) {
    watch.restart();
    // Making the feed may throw, so it comes first: an input that was already open would not be closed.
    feed& text = next.text.emplace(options_, this->account());
    std::unique_ptr<input> bytes = co_await inputs_->open(next.place.index, budget_);
    text.attach(std::move(bytes), budget_.chunk_bytes(budget::unplanned, std::nullopt));
    {
        const auto lock = this->lock();
        if (this->is_stopped()) throw cancelled{};
        next.bytes = &text.source();
        next.place.count = inputs_->count();
    }
    if (next.place.count > 1 && options_.byte_range)
        throw usage_error{concat("byte_range is a part of one file, and this source has ", next.place.count)};
    if (text.source().live) end_if_it_stalls(text);
    co_await text.skip_byte_order_mark();
    next.work = co_await stage_->plan(text, next.place);
    if (options_.byte_range && resumed_.all())
        throw usage_error{"a read has either a byte_range or a position to resume from"};
    met_file met = co_await text.resume(resumed_);
    next.met = std::make_unique<met_file>(std::move(met));
    if (next.work.plan) {
        if (options_.byte_range) co_await text.restrict_to(*options_.byte_range);
        memory_needs needs = next.work.plan->needs();
        needs.growth = (needs.growth + next.work.added_growth) * (text.text_encoding().is_utf8() ? 1 : 2);
        next.growth = needs.growth;
        next.records = next.work.plan->split(text.report(), text.start().origin(), text.reaches_end());
        next.places = {next.met->mark.at, text.start().origin(), !text.text_encoding().is_utf8(), text.reaches_end()};
        next.last_relay = std::make_shared<relay<chunk_job>>(true);
        text.begin_claims(budget_.chunk_bytes(needs, text.bytes_left()));
    }
    watch.lap(phase::plan, 0);
}

/// Afterwards the lane holds its own chunk if that chunk was stitched, and no chunk if its turn has not come.
template <flow_product Product>
task<void> pipeline<Product>::read_and_stitch(lane& own) {
    input_state& of = *own.job->of;
    const feed::claim what = own.job->what;
    stored_chunk piece = co_await of.text->read(what);
    own.watch.lap(phase::read, what.size);
    if (what.kind == feed::claim::from::sequence) {
        {
            const auto lock = this->lock();
            of.text->release();
            if (piece.last) of.has_more = false;
        }
        // Inflating is the serial step. Yielding lets the next lane continue inflating on this worker at once, while
        // the worker that wakes up takes over this chunk.
        if (of.text->source().compressed) co_await yield();
        own.watch.restart();
    }
    of.text->decode(piece);
    own.watch.lap(phase::decode, what.size);
    const bool is_whole_end = piece.last && !piece.failure;
    own.job->stored_bytes_done =
        is_whole_end ? of.text->source().stored_size.value_or(piece.stored_bytes_done) : piece.stored_bytes_done;
    own.job->piece = place_tracker::chunk_facts{piece};
    if (of.text->is_pause(piece.failure) && piece.undecodable.empty()) {
        // The splitter is never told of this pause, so it holds back an unfinished record.
        static_cast<text_end&>(piece) = {};
        if (of.text->source().stretch->ends_line) own.job->piece.stored_end = of.text->source().size;
    }
    // The read may have waited a long time and the index is larger than the text, so check for room again.
    if (const std::size_t expected_bytes = piece.text.size() * of.growth; !this->account()->has_room(expected_bytes))
        co_await of.text->wait_for_room(expected_bytes);
    {
        const charging charged{this->account()};
        own.job->block = of.records->scan(std::move(piece));
        own.job->block->maker = of.records;
    }
    own.watch.lap(phase::scan, what.size);

    const std::shared_ptr<relay<chunk_job>> before = std::move(own.job->before);
    own.job = before->bring_item(std::move(own.job));
    std::unique_ptr<chunk_job> left;
    for (chunk_job* turn = own.job.get(); turn != nullptr; turn = left.get()) {
        if (!of.stitching) turn->block.reset();
        if (of.stitching) {
            const charging charged{this->account()};
            of.stitching = of.records->stitch(*turn->block);
            turn->reached = of.places.pass(*turn->block, turn->piece);
        }
        turn->what.last = !of.stitching;
        own.watch.lap(phase::stitch, turn->what.size);
        std::unique_ptr<chunk_job> following = std::exchange(turn->after, nullptr)->bring_turn();
        if (left) {
            const auto lock = this->lock();
            stitched_.push_back(std::move(left));
        }
        left = std::move(following);
    }
}

template <flow_product Product>
task<void> pipeline<Product>::convert(lane& own) {
    const std::unique_ptr<chunk_job> job = std::move(own.job);
    input_state& of = *job->of;
    outcome done{job->of, job->slot, {}, nullptr, job->what.last};
    done.made.place = of.place;
    done.made.done = {job->stored_bytes_done, of.text->source().stored_size};
    try {
        if (job->block) {
            const std::size_t expected_bytes = job->block->text_bytes * of.growth;
            if (!this->account()->has_room(expected_bytes)) co_await of.text->wait_for_room(expected_bytes);
            const std::exception_ptr after_records = job->block->failure;
            done.made.product = budget_.convert_within_limit(of.text->report(), job->block->text_bytes,
                                                             [&] { return of.work.convert(job->block); });
            done.failure = job->block->failure;
            if (done.failure == after_records) done.made.where.reached = job->reached;
        }
    } catch (...) {
        done.failure = std::current_exception();
    }
    job->block.reset();
    own.watch.lap(phase::convert, job->what.size);
    own.done = std::move(done);
}

template <flow_product Product>
void pipeline<Product>::end_if_it_stalls(const feed& text) {
    this->account()->make_revocable(
        [self = this->weak_from_this(), failure = out_of_budget(text.report(), *this->account())] {
            if (const auto alive = self.lock()) alive->abort(failure);
        });
}

} // namespace millrace::detail
