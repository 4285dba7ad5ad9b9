// The members of `feed` that recognise a file, and continue where an earlier read of that file stood.

#include "flow/read/feed.hpp"
#include "text/lines.hpp"

#include <millrace/runtime/this_task.hpp>

namespace millrace::detail {

task<met_file> feed::resume(const earlier_marks& earlier) {
    met_file met;
    if (earlier.all()) {
        co_await read_head(earlier);
        met.replaces = earlier.find(*input_, head_);
    }
    if (input_->stretch) {
        met.mark = (*earlier.all())[*met.replaces];
    } else {
        met.mark.name = met.mark.path = input_->path;
        met.mark.device = input_->device;
        met.mark.inode = input_->inode;
        met.mark.size = input_->stored_size.value_or(0);
        met.mark.head = byte_sample::of(head_);
    }
    if (!met.replaces) co_return met;

    const file_mark& mark = (*earlier.all())[*met.replaces];
    met.mark.at = mark.at;
    if (mark.at.is_end && input_->compressed && input_->stored_size == mark.size) {
        start_.jump_to(
            {{mark.at.line, mark.at.offset}, '\n', mark.at.splitter_state}); // The file need not be inflated again.
        start_.rest().last = true;
    } else if (mark.at.offset > start_.origin().at.offset || end_ != input_->size) {
        co_await go_to(mark.at);
    }
    co_return met;
}

// A stream's writer may be waiting for an answer, so no more bytes are requested than a mark has seen.
task<void> feed::read_head(const earlier_marks& earlier) {
    if (input_->stretch) co_return;
    const std::uint64_t wanted = input_->live ? earlier.all()->back().head.bytes : file_mark::head_bytes;
    while (head_.size() < wanted && !start_.rest().last) {
        if (!start_.look(unlimited, start_.rest().text.size() + 1)) co_await read_more();
    }
}

task<void> feed::go_to(const text_place& place) {
    const bool has_own_offsets = text_encoding().is_utf8() && !place.is_decoded;
    const std::uint64_t text_offset = has_own_offsets ? place.tail_offset() : place.anchor_text;
    const std::uint64_t stored_offset = has_own_offsets ? place.tail_offset() : place.anchor_stored;
    const bool was_cut_short = end_ != input_->size;
    if (input_->size && text_encoding().can_be_cut() && (was_cut_short || text_offset > start_.origin().at.offset)) {
        if (stored_offset > input_->size) refuse_position(*input_, "it is shorter than it was");
        start_.jump_to({{1, text_offset}});
        transcoder_.forget_carry();
        offset_ = stored_offset;
        end_ = input_->size;
    }
    if (start_.origin().at.offset <= place.tail_offset()) {
        co_await discard_until(place.tail_offset());
        const text_prefix tail = co_await look_ahead(place.tail.bytes);
        if (tail.text.size() == place.tail.bytes && !place.tail.starts(tail.text))
            refuse_position(*input_, concat("it has other bytes before line ", place.line, " than it had"));
    }
    co_await discard_until(place.offset);
    start_.renumber(place.line, place.splitter_state);
    if (place.is_end && !is_line_end(start_.origin().byte_before)) co_await pass_late_line_end();
}

task<text_prefix> feed::look_ahead(std::size_t bytes) {
    if (!start_.look(unlimited, bytes)) co_await read_more();
    co_return *start_.look(unlimited, bytes);
}

task<void> feed::discard_until(std::uint64_t offset) {
    while (start_.origin().at.offset < offset) {
        const std::size_t wanted = std::min<std::uint64_t>(offset - start_.origin().at.offset, chunk_bytes_);
        const text_prefix passed = co_await look_ahead(wanted);
        if (passed.text.size() < wanted && passed.failure && !is_pause(passed.failure))
            std::rethrow_exception(passed.failure);
        if (passed.text.size() < wanted) refuse_position(*input_, "it is shorter than it was");
        start_.skip(wanted);
        co_await yield();
    }
}

// The last line had no end when it was delivered. A follower delivers such a line only once the file has been rotated.
task<void> feed::pass_late_line_end() {
    const text_prefix next = co_await look_ahead(1);
    if (next.text.empty()) co_return;
    if (is_line_end(next.text.front())) {
        start_.skip(1);
    } else if (!input_->stretch) {
        refuse_position(*input_, "its last line was delivered without a line end, and has grown since");
    }
}

} // namespace millrace::detail
