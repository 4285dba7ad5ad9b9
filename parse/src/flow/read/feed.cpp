#include "flow/read/feed.hpp"

#include "flow/read/budget.hpp"
#include "flow/read/memory_wait.hpp"

#include <millrace/io/io_error.hpp>
#include <millrace/runtime/this_task.hpp>

namespace millrace::detail {

feed::feed(const read_options& options, std::shared_ptr<memory_account> account)
    : account_{std::move(account)}, transcoder_{options.encoding, options.max_record_bytes, report_} {}

void feed::attach(std::unique_ptr<input> bytes, std::size_t chunk_bytes) {
    chunk_bytes_ = chunk_bytes;
    input_ = std::move(bytes);
    closing_ = input_->close();
    report_.input_name = input_->name;
    report_.input_path = std::make_shared<const std::string>(input_->path);
    end_ = input_->size;
    if (!input_->stretch) return;
    pause_ = std::make_exception_ptr(text_pause{});
    if (end_ && input_->stretch->sample_bytes && text_encoding().can_be_cut())
        end_ = std::min(*end_, *input_->stretch->sample_bytes);
}

void feed::keep_head(std::uint64_t offset, std::string_view bytes) {
    if (is_planning_ && offset == head_.size()) head_ += bytes.substr(0, file_mark::head_bytes - head_.size());
}

void feed::end_text(text_end& piece) const noexcept {
    piece.last = true;
    if (input_->stretch && (input_->stretch->is_open || end_ != input_->size)) piece.failure = pause_;
}

task<void> feed::skip_byte_order_mark() {
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    if (!start_.look(1, byte_order_mark.size())) co_await read_more();
    if (start_.look(1, byte_order_mark.size())->text == byte_order_mark) start_.skip(byte_order_mark.size());
}

// The room in front is for the start of the record that the chunk finishes.
text_buffer feed::make_text(std::size_t bytes) const {
    const charging charged{account_};
    return {std::max(bytes, std::min<std::size_t>(chunk_bytes_, 4096)) / 4, bytes};
}

task<void> feed::read_more() {
    while (start_.wants_more()) {
        stored_chunk piece = co_await read(take_claim());
        release();
        decode(piece);
        {
            const charging charged{account_};
            start_.add(std::move(piece));
        }
        if (start_.rest().text.size() > chunk_bytes_) co_await yield();
    }
}

task<const table_format*> feed::find_format(const table_options& options) {
    for (;;) {
        try {
            if (const table_format* const format = choose_format(options, input_->path, start_)) co_return format;
        } catch (const usage_error&) {
            // No option would help with a text that a failed read has cut short.
            if (start_.rest().failure) std::rethrow_exception(start_.rest().failure);
            throw;
        }
        co_await read_more();
    }
}

std::optional<std::uint64_t> feed::bytes_left() noexcept {
    const chunk& previewed = start_.rest();
    if (previewed.last) return previewed.text.size();
    return end_ ? std::optional{previewed.text.size() + (*end_ - offset_)} : std::nullopt;
}

void feed::begin_claims(std::size_t chunk_bytes) noexcept {
    is_planning_ = false;
    chunk_bytes_ = chunk_bytes;
    previewed_bytes_ = start_.rest().text.size();
    preview_is_all_ = start_.rest().last;
}

feed::claim feed::next_claim() const noexcept {
    if (replayed_bytes_ < previewed_bytes_ || preview_is_all_) {
        const std::size_t size = std::min(chunk_bytes_, previewed_bytes_ - replayed_bytes_);
        return {claim::from::preview, replayed_bytes_, size,
                preview_is_all_ && replayed_bytes_ + size == previewed_bytes_};
    }
    if (!end_) return {claim::from::sequence, 0, chunk_bytes_, false};
    const std::size_t size = std::min<std::uint64_t>(chunk_bytes_, *end_ - offset_);
    if (!text_encoding().is_utf8()) return {claim::from::sequence, 0, size, false};
    return {claim::from::offset, offset_, size, offset_ + size == *end_};
}

feed::claim feed::take_claim() noexcept {
    const claim next = next_claim();
    if (next.kind == claim::from::preview) replayed_bytes_ += next.size;
    if (next.kind == claim::from::offset) offset_ += next.size;
    is_reading_ = next.kind == claim::from::sequence;
    return next;
}

stored_chunk feed::replay(claim what) {
    stored_chunk piece;
    chunk& previewed = start_.rest();
    if (what.last) static_cast<text_end&>(piece) = previewed;
    if (what.size == previewed_bytes_) {
        piece.text = std::move(previewed.text);
    } else {
        piece.text = make_text(what.size);
        piece.text.append(previewed.text.view().substr(what.offset, what.size));
    }
    return piece;
}

task<stored_chunk> feed::read(claim what) {
    if (what.kind == claim::from::preview) co_return replay(what);
    stored_chunk piece;
    piece.last = what.last;
    try {
        if (!account_->has_room(what.size)) co_await wait_for_room(what.size);
        piece.text = make_text(what.size);
        if (what.kind == claim::from::offset) {
            piece.text.commit(co_await input_->read(what.offset, std::as_writable_bytes(piece.text.room(what.size))));
            piece.stored_bytes_done = what.offset + what.size;
            keep_head(what.offset, piece.text.view());
            if (what.last) end_text(piece);
        } else {
            co_await read_in_sequence(piece, what.size);
        }
    } catch (...) {
        piece.failure = std::current_exception();
        piece.last = true;
        // The carried bytes are less than a record, and the text must be decoded or empty.
        if (!piece.encoded) piece.text = text_buffer{0, 0};
    }
    co_return piece;
}

task<void> feed::read_in_sequence(stored_chunk& piece, std::size_t size) {
    const std::size_t count = co_await input_->read(offset_, std::as_writable_bytes(piece.text.room(size)));
    piece.text.commit(count);
    keep_head(offset_, piece.text.view());
    offset_ += count;
    account_->made_progress(count);
    piece.stored_bytes_done = input_->stored_position(offset_);
    text_end end;
    if (count == 0 || offset_ == end_) end_text(end);
    piece.last = end.last && !end.failure; // If more text may follow, half a character is not a fault.
    const charging charged{account_};
    transcoder_.take_in_order(piece);
    if (end.failure && !piece.last) static_cast<text_end&>(piece) = std::move(end);
}

task<void> feed::wait_for_room(std::size_t bytes) const {
    const bool may_go_on = co_await wait_for_memory(*account_, bytes);
    if (!may_go_on) std::rethrow_exception(out_of_budget(report_, *account_));
}

} // namespace millrace::detail
