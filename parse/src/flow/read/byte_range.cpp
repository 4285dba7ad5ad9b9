// The members of `feed` that read a part of an input.

#include "flow/read/feed.hpp"
#include "flow/read/stored_lines.hpp"
#include "text/lines.hpp"

namespace millrace::detail {

std::uint64_t feed::splittable_size() const {
    const auto refuse = [this](const std::string& why) {
        return usage_error{concat(input_->name, " cannot be read in parts: ", why)};
    };
    if (input_->compressed) throw refuse("it is compressed, so it can only be read from its start; inflate it first");
    if (!input_->size) throw refuse("it is a stream, which can only be read from its start; save it to a file first");
    if (!text_encoding().can_be_cut())
        throw refuse(
            concat(printable(text_encoding().name()),
                   " may have shift states, so it can only be decoded from its start; convert it to UTF-8 first"));
    return *input_->size;
}

task<void> feed::restrict_to(split_range part) {
    const std::uint64_t size = splittable_size();
    const std::uint64_t text_start = start_.origin().at.offset;
    for (split_point* point : {&part.begin, &part.end}) {
        if (text_encoding().is_utf8()) point->text_offset = point->offset;
        const std::size_t unit_bytes = text_encoding().unit_bytes();
        stored_lines last_unit{*input_, text_encoding(), point->offset - unit_bytes};
        if (point->offset >= unit_bytes && point->offset < size) co_await last_unit.advance(point->offset, unlimited);
        const bool is_before_text = point->text_offset <= text_start;
        if (part.begin.offset > part.end.offset || point->offset > size ||
            (!is_line_end(last_unit.before) && !is_before_text)) {
            throw usage_error{concat(input_->name, ": byte_range does not fit this input; take it from split_points, ",
                                     "and do that again if the input has changed")};
        }
    }
    chunk& previewed = start_.rest();
    const auto keep_previewed = [&previewed](std::uint64_t bytes) {
        previewed.text.drop_back(previewed.text.size() - bytes);
        static_cast<text_end&>(previewed) = {true, {}, nullptr};
    };
    end_ = part.end.offset;
    input_->stop_at(part.end.offset);
    if (part.begin.offset == part.end.offset) {
        keep_previewed(0);
    } else if (part.begin.text_offset > text_start) {
        start_.jump_to({{part.begin.line, part.begin.text_offset}});
        transcoder_.forget_carry();
        offset_ = part.begin.offset;
    } else if (part.end.offset != size && part.end.text_offset <= text_start + previewed.text.size()) {
        keep_previewed(part.end.text_offset - std::min(part.end.text_offset, text_start));
    }
}

} // namespace millrace::detail
