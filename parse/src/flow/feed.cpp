#include "flow/feed.hpp"

#include "flow/stored_lines.hpp"

#include <millrace/runtime/this_task.hpp>

namespace millrace::detail {

feed::feed(std::unique_ptr<input> bytes, const std::string& encoding_name, const text_rules& rules,
           std::size_t chunk_bytes)
    : input_{std::move(bytes)}, encoding_{encoding_name}, rules_{rules}, chunk_bytes_{chunk_bytes}, end_{input_->size} {
    // Also for an encoding that is decoded in parallel: this checks its name, and keeps its tables loaded.
    if (!encoding_.is_utf8()) serial_decoder_ = std::make_unique<decoder>(encoding_.name());
}

// The room in front is for the start of the record that the chunk finishes.
indexed_text feed::make_text(std::size_t bytes) const {
    return {std::max(bytes, std::min<std::size_t>(chunk_bytes_, 4096)) / 4, bytes};
}

task<text_prefix> feed::preview(std::uint64_t lines, std::size_t bytes) {
    std::size_t length = 0;
    for (;;) {
        const std::string_view text = previewed().substr(0, bytes);
        length += pass_lines(text.substr(length), lines);
        if (lines == 0 || length == bytes) co_return text_prefix{text.substr(0, length), origin_, false, {}, nullptr};
        if (preview_end_.last)
            co_return text_prefix{text, origin_, true, preview_end_.undecodable, preview_end_.failure};

        raw_chunk piece = co_await read(claim_input());
        decode(piece);
        if (preview_.begin() > preview_.size() + chunk_bytes_) { // What has been skipped must not pile up.
            indexed_text rest{0, preview_.size(), origin_.byte_before};
            rest.append(previewed());
            preview_ = std::move(rest);
        }
        preview_.append(piece.text.view());
        piece.text = {};
        preview_end_ = std::move(piece);
        if (preview_.size() > chunk_bytes_) co_await yield();
    }
}

void feed::skip(std::size_t bytes) noexcept {
    origin_.at.line += count_lines(previewed().substr(0, bytes));
    if (bytes != 0) origin_.byte_before = previewed()[bytes - 1];
    origin_.at.offset += bytes;
    preview_.drop_front(bytes);
}

std::uint64_t feed::splittable_size() const {
    const auto refuse = [this](const std::string& why) {
        return usage_error{concat(input_->name, " cannot be read in parts: ", why)};
    };
    if (input_->compressed) throw refuse("it is compressed, so it can only be read from its start; inflate it first");
    if (!input_->size) throw refuse("it is a stream, which can only be read from its start; save it to a file first");
    if (!encoding_.can_be_cut())
        throw refuse(
            concat(printable(encoding_.name()),
                   " may have shift states, so it can only be decoded from its start; convert it to UTF-8 first"));
    return *input_->size;
}

task<void> feed::restrict_to(split_range part) {
    const std::uint64_t size = splittable_size();
    for (split_point* point : {&part.begin, &part.end}) {
        if (encoding_.is_utf8()) point->text_offset = point->offset;
        const std::size_t unit_bytes = encoding_.unit_bytes();
        stored_lines last_unit{*input_, encoding_, point->offset - unit_bytes};
        if (point->offset >= unit_bytes && point->offset < size) co_await last_unit.advance(point->offset, unlimited);
        const bool is_before_text = point->text_offset <= origin_.at.offset;
        if (part.begin.offset > part.end.offset || point->offset > size ||
            (!is_line_end(last_unit.before) && !is_before_text)) {
            throw usage_error{concat(input_->name, ": byte_range does not fit this input; take it from split_points, ",
                                     "and do that again if the input has changed")};
        }
    }
    const auto keep_previewed = [this](std::uint64_t bytes) {
        preview_.drop_back(preview_.size() - bytes);
        preview_end_ = {};
        preview_end_.last = true;
    };
    end_ = part.end.offset;
    if (part.begin.offset == part.end.offset) {
        keep_previewed(0);
    } else if (part.begin.text_offset > origin_.at.offset) {
        keep_previewed(0);
        preview_end_.last = false;
        carry_.clear();
        origin_ = {{part.begin.line, part.begin.text_offset}};
        offset_ = part.begin.offset;
    } else if (part.end.offset != size && part.end.text_offset <= origin_.at.offset + preview_.size()) {
        keep_previewed(part.end.text_offset - std::min(part.end.text_offset, origin_.at.offset));
    }
}

std::optional<std::uint64_t> feed::chunks_left() const noexcept {
    if (!preview_end_.last && !end_) return std::nullopt;
    return (preview_.size() + (preview_end_.last ? 0 : *end_ - offset_)) / chunk_bytes_ + 1;
}

feed::claim feed::claim_input() noexcept {
    if (!end_ || !encoding_.is_utf8()) return {};
    const std::size_t size = std::min<std::uint64_t>(chunk_bytes_, *end_ - offset_);
    offset_ += size;
    return {claim::from::offset, offset_ - size, size, offset_ == *end_};
}

feed::claim feed::take_claim() noexcept {
    claim next;
    if (replayed_ < preview_.size() || preview_end_.last) {
        const std::size_t size = std::min(chunk_bytes_, preview_.size() - replayed_);
        replayed_ += size;
        next = {claim::from::preview, replayed_ - size, size, preview_end_.last && replayed_ == preview_.size()};
    } else {
        next = claim_input();
    }
    reading_ = next.kind == claim::from::sequence;
    exhausted_ = next.last;
    return next;
}

void feed::release(const chunk& piece) noexcept {
    reading_ = false;
    exhausted_ = piece.last;
}

task<feed::raw_chunk> feed::read(claim what) {
    raw_chunk piece;
    piece.last = what.last;
    if (what.kind == claim::from::preview) {
        piece.text = make_text(what.size);
        piece.text.append(previewed().substr(what.offset, what.size));
        if (what.last) {
            piece.undecodable = preview_end_.undecodable;
            piece.failure = preview_end_.failure;
        }
        co_return piece;
    }
    try {
        if (what.kind == claim::from::offset) {
            piece.text = make_text(what.size);
            piece.text.commit(co_await input_->read(what.offset, std::as_writable_bytes(piece.text.room(what.size))));
            piece.stored_bytes_done = what.offset + what.size;
        } else {
            co_await read_in_sequence(piece);
        }
    } catch (...) {
        piece.failure = std::current_exception();
        piece.last = true;
        // The carried bytes are less than a record, and the text must be decoded or empty.
        if (!piece.encoded) piece.text = indexed_text{0, 0};
    }
    co_return piece;
}

task<void> feed::read_in_sequence(raw_chunk& piece) {
    const std::size_t size = end_ ? std::min<std::uint64_t>(chunk_bytes_, *end_ - offset_) : chunk_bytes_;
    piece.text = make_text(size);
    const std::size_t count = co_await input_->read(offset_, std::as_writable_bytes(piece.text.room(size)));
    piece.text.commit(count);
    offset_ += count;
    piece.stored_bytes_done = input_->stored_position(offset_);
    piece.last = count == 0 || offset_ == end_;
    if (encoding_.is_utf8()) co_return;

    const std::size_t carried = carry_.size();
    carry_ += piece.text.view();
    piece.text.drop_back(count);
    if (encoding_.can_be_cut()) {
        cut_between_characters(piece, carried);
    } else {
        std::string_view bytes = carry_;
        decode_with(*serial_decoder_, piece, bytes);
        carry_.erase(0, carry_.size() - bytes.size());
    }
}

void feed::cut_between_characters(raw_chunk& piece, std::size_t carried) {
    std::size_t cut = encoding_.resolve_byte_order(carry_) ? encoding_.last_cut(carry_, carried) : 0;
    // No encoding that is cut takes more than twice the bytes of UTF-8 here. So this much without a
    // line end is past the record limit, which stops the read before the bad cut is reached.
    if (piece.last || carry_.size() / 4 > rules_.max_record_bytes + 4) cut = carry_.size();
    piece.text.append(std::string_view{carry_}.substr(0, cut));
    piece.encoded = cut != 0;
    carry_.erase(0, cut);
}

void feed::decode_with(decoder& codec, chunk& piece, std::string_view& bytes) const {
    const bool valid = codec.decode(bytes, piece.text);
    const bool must_be_whole = piece.last || encoding_.can_be_cut();
    if (!valid || must_be_whole) codec.flush(piece.text);
    if (valid && (bytes.empty() || !must_be_whole)) return;
    // One message for invalid and for cut off, since which of them the decoder sees depends on the chunks.
    piece.undecodable = concat("the byte ", printable(bytes.substr(0, 1)), " starts no valid, whole character of ",
                               printable(encoding_.name()), "; check ", rules_.report.option("encoding"));
    piece.last = true;
}

void feed::decode(raw_chunk& piece) const {
    if (!piece.encoded) return;
    const indexed_text stored = std::exchange(piece.text, make_text(piece.text.size() * 3 / 2 + 32));
    decoder codec{encoding_.name()};
    std::string_view bytes = stored.view();
    decode_with(codec, piece, bytes);
}

} // namespace millrace::detail
