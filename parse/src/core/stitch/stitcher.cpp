#include "core/stitch/stitcher.hpp"

namespace millrace::detail {
namespace {

/// The number of entries up to the last one among the first `fields` that ends a record.
std::size_t through_record_end(const indexed_text& text, std::size_t fields) noexcept {
    while (fields != 0 && !is_line_end(text.base()[text.ends()[fields - 1]])) --fields;
    return fields;
}

} // namespace

void stitcher::scan_from_guess(chunk& piece) const {
    // Until a line end has turned up inside quotes, the first one is the best guess: stray quotes
    // would only mislead.
    const std::size_t guess =
        guess_record_start(rules_.grammar, piece.text.view(), weigh_quotes_.load(std::memory_order_relaxed));
    piece.head_bytes = guess != 0 ? guess : piece.text.size();
    piece.text.drop_front(piece.head_bytes);
    if (piece.text.size() != 0) piece.text.scan(rules_.grammar);
}

indexed_text stitcher::join(chunk& piece) {
    carry_.append({piece.text.view().data() - piece.head_bytes, piece.head_bytes});
    carry_.scan(rules_.grammar);
    if (piece.text.size() != 0) {
        if (carry_.progress().state != scan_state::record_start) {
            ++repairs_;
            weigh_quotes_.store(true, std::memory_order_relaxed);
        } else if (piece.text.try_prepend(carry_)) {
            return std::move(piece.text);
        }
        carry_.append(piece.text.view());
        carry_.scan(rules_.grammar);
    }
    return std::exchange(carry_, {});
}

// The input may end without a line end, after an escape or, if lenient, inside quotes.
void stitcher::end_last_record(indexed_text& text) const {
    const scan_state state = text.progress().state;
    const bool in_quotes = state == scan_state::quoted || state == scan_state::escaped_quoted;
    if (state == scan_state::record_start || (in_quotes && rules_.grammar.quoting != quoting::lenient)) return;
    if (state == scan_state::escaped_quoted || state == scan_state::escaped_unquoted)
        text.append(std::string(1, text.view().back()));
    text.append(in_quotes ? "\"\n" : "\n");
    text.scan(rules_.grammar);
}

/// How many entries belong to records that are finished, and cannot be part of the footer.
std::size_t stitcher::whole_fields(const indexed_text& text) const noexcept {
    std::size_t fields = through_record_end(text, text.ends().size());
    for (std::size_t held = 0; held < rules_.footer_records && fields != 0;) {
        const std::size_t end = text.ends()[fields - 1];
        fields = through_record_end(text, fields - 1);
        const std::size_t begin = (text.ends().data() + fields)[-1] + 1;
        const std::string_view record{text.base() + begin, end - begin};
        const auto is_filler = [&](char byte) {
            return byte == rules_.grammar.delimiter || rules_.grammar.is_blank(byte);
        };
        if (!std::ranges::all_of(record, is_filler) && record.front() != rules_.grammar.comment) ++held;
    }
    return fields;
}

block stitcher::stitch(chunk piece) {
    const std::uint32_t record_ends_before = carry_.progress().record_ends;
    const std::size_t new_bytes = piece.head_bytes + piece.text.size();
    indexed_text text = join(piece);
    if (piece.last && !piece.failure && piece.undecodable.empty()) end_last_record(text);

    // Searching only after a new record end keeps a long record from being walked for each chunk.
    std::size_t fields = 0;
    unfinished_bytes_ += new_bytes;
    if (text.progress().record_ends != record_ends_before) {
        unfinished_bytes_ = text.end() - text.ends()[through_record_end(text, text.ends().size()) - 1] - 1;
        fields = whole_fields(text);
    }
    block made;
    if (fields == 0) {
        carry_ = std::move(text);
    } else {
        text.split_off(fields, rules_.grammar, carry_);
        const place start = std::exchange(at_, {at_.line + text.progress().lines, at_.offset + text.size()});
        made = block{std::move(text), start};
    }
    made.failure = fault_in_carry(piece);
    ended_ = piece.last || made.failure;
    return made;
}

std::exception_ptr stitcher::fault_in_carry(const chunk& piece) {
    const bool too_long = unfinished_bytes_ > rules_.max_record_bytes;
    const bool footer_too_long = carry_.size() - unfinished_bytes_ > rules_.max_record_bytes;
    if (!too_long && !footer_too_long && !piece.last) return nullptr;

    const scan_state state = carry_.progress().state;
    const std::size_t entries = carry_.ends().size();
    const std::size_t field = rules_.grammar.is_lines() ? 0 : entries - through_record_end(carry_, entries) + 1;
    block rest{std::move(carry_), at_};
    const reporter& report = rules_.report;
    if (too_long)
        return std::make_exception_ptr(
            rules_.record_too_long(rest.locate(rest.text.end() - static_cast<std::uint32_t>(unfinished_bytes_))));
    if (footer_too_long) {
        return std::make_exception_ptr(
            report.error(fault_kind::limit, at_,
                         concat("the records held back for ", report.option("skip_footer"), " are longer than ",
                                rules_.max_record_bytes, " bytes; raise ", report.option("max_record_bytes"))));
    }
    if (!piece.undecodable.empty())
        return std::make_exception_ptr(
            report.error(fault_kind::encoding, rest.locate(rest.text.end(), field), piece.undecodable));
    if (piece.failure || state == scan_state::record_start) return piece.failure;
    return std::make_exception_ptr(report.error(
        fault_kind::quote, rest.locate(rest.field_begin(entries), field),
        concat("the quote that opens this field is never closed; close it or, if quotes are plain text in this file, ",
               report.set("quoting", "none"))));
}

} // namespace millrace::detail
