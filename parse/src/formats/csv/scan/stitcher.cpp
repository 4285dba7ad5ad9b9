#include "formats/csv/scan/stitcher.hpp"

#include "formats/csv/layout/footer.hpp"

#include <array>
#include <deque>

namespace millrace::detail {
namespace {

/// Counts the entries up to and including the last record end among the first `fields` entries.
std::size_t through_record_end(const indexed_text& text, std::size_t fields) noexcept {
    while (fields != 0 && !is_line_end(text.base()[text.ends()[fields - 1]])) --fields;
    return fields;
}

} // namespace

void stitcher::scan_from_guess(scanned_chunk& piece) const {
    // Until a line end has turned up inside quotes, the first line end is the best guess: stray quotes would only
    // mislead.
    const std::size_t guess =
        guess_record_start(rules_.grammar, piece.text.view(), weigh_quotes_.load(std::memory_order_relaxed));
    piece.head_bytes = guess != 0 ? guess : piece.text.size();
    piece.text.drop_front(piece.head_bytes);
    if (piece.text.size() != 0) piece.text.scan(rules_.grammar);
}

indexed_text stitcher::join(scanned_chunk& piece) {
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

// Drops DOS end marks, but only if the last record is within the limit with them included, since a smaller chunk would
// have measured the record that way.
void stitcher::drop_dos_end(indexed_text& text) const {
    const csv_grammar& grammar = rules_.grammar;
    if (!text.view().ends_with(dos_end) || !grammar.is_ignored({&dos_end, 1})) return;
    const std::size_t record_begin = (text.ends().data() + through_record_end(text, text.ends().size()))[-1] + 1;
    if (text.end() - record_begin > rules_.max_record_bytes) return;
    indexed_text shorter{0, text.size(), text.base()[text.begin() - 1]};
    shorter.append(text.view().substr(0, text.view().find_last_not_of(dos_end) + 1));
    shorter.scan(grammar);
    text = std::move(shorter);
}

// The input may end without a line end, after an escape or, if lenient, inside quotes.
void stitcher::end_last_record(indexed_text& text) const {
    drop_dos_end(text);
    const scan_state state = text.progress().state;
    const bool in_quotes = state == scan_state::quoted || state == scan_state::escaped_quoted;
    if (state == scan_state::record_start || (in_quotes && rules_.grammar.quoting != quoting::lenient)) return;
    if (state == scan_state::escaped_quoted || state == scan_state::escaped_unquoted)
        text.append(std::string(1, text.view().back()));
    if (in_quotes) text.append({&rules_.grammar.quote, 1});
    text.append(rules_.grammar.feeds_are_text ? "\r" : "\n");
    text.scan(rules_.grammar);
}

/// Cuts the text before PostgreSQL's end-of-data line, and returns whether there is such a line.
bool stitcher::cut_at_end_mark(indexed_text& text) const {
    const std::array<char, 2> mark{rules_.grammar.escape.value_or(0), '.'};
    if ((text.progress().seen & seen::end_mark) == 0 || rules_.max_record_bytes < mark.size()) return false;
    for (std::size_t first = 0, last = 0; last < text.ends().size(); ++last) {
        if (!is_line_end(text.base()[text.ends()[last]])) continue;
        if (std::ranges::equal(text.between(first, last), mark)) {
            indexed_text rest;
            text.split_off(first, rules_.grammar, rest);
            return true;
        }
        first = last + 1;
    }
    return false;
}

bool stitcher::counts_for_footer(std::string_view record) const noexcept {
    return !record.empty() && !footer_grammar_.is_blank_record(record) && !footer_grammar_.is_ignored(record);
}

// The held-back text is measured after each record, not at a chunk's end, so the result does not depend on where chunks
// are cut.
std::optional<stitcher::overflow> stitcher::find_footer_overflow(const indexed_text& text) const {
    if (rules_.footer_records == 0 || text.size() <= rules_.max_record_bytes) return std::nullopt;
    const auto start_of = [&](std::size_t entry) -> std::size_t { return (text.ends().data() + entry)[-1] + 1; };
    std::deque<std::size_t> counted;
    std::size_t held = 0;
    for (std::size_t first = 0, last = 0; last < text.ends().size(); ++last) {
        const std::size_t end = text.ends()[last];
        if (!is_line_end(text.base()[end])) continue;
        if (end - start_of(first) > rules_.max_record_bytes) return overflow{held, start_of(first) - start_of(held)};
        if (counts_for_footer({text.base() + start_of(first), text.base() + end})) counted.push_back(first);
        if (counted.size() > rules_.footer_records) counted.pop_front();
        if (counted.size() == rules_.footer_records) held = counted.front();
        if (end + 1 - start_of(held) > rules_.max_record_bytes) return overflow{held, std::nullopt};
        first = last + 1;
    }
    return std::nullopt;
}

/// How many entries belong to records that are finished, and cannot be part of the footer.
std::size_t stitcher::whole_fields(const indexed_text& text) const noexcept {
    std::size_t fields = through_record_end(text, text.ends().size());
    for (std::size_t held = 0; held < rules_.footer_records && fields != 0;) {
        const std::size_t end = text.ends()[fields - 1];
        fields = through_record_end(text, fields - 1);
        const std::size_t begin = (text.ends().data() + fields)[-1] + 1;
        if (counts_for_footer({text.base() + begin, end - begin})) ++held;
    }
    return fields;
}

block stitcher::stitch(scanned_chunk piece) {
    const std::uint32_t record_ends_before = carry_.progress().record_ends;
    const std::size_t new_bytes = piece.head_bytes + piece.text.size();
    indexed_text text = join(piece);
    if (piece.last && !piece.failure && piece.undecodable.empty()) end_last_record(text);

    // Searching only after a new record end keeps a long record from being walked for each chunk.
    std::size_t fields = 0;
    std::optional<overflow> past_limit;
    unfinished_bytes_ += new_bytes;
    const bool releases_footer =
        rules_.table.watches_for_footer && (piece.last || unfinished_bytes_ > rules_.max_record_bytes);
    if (text.progress().record_ends != record_ends_before || releases_footer) {
        if (cut_at_end_mark(text)) static_cast<text_end&>(piece) = {true, {}, nullptr};
        unfinished_bytes_ = text.end() - (text.ends().data() + through_record_end(text, text.ends().size()))[-1] - 1;
        past_limit = find_footer_overflow(text);
        fields = past_limit ? past_limit->whole_fields : whole_fields(text);
        const bool goes_on = !piece.last && !past_limit && unfinished_bytes_ <= rules_.max_record_bytes;
        if (rules_.table.watches_for_footer && goes_on)
            fields = find_footer(text, fields, rules_.grammar, rules_.table).first_entry;
    }
    block made;
    if (fields == 0) {
        carry_ = std::move(text);
    } else {
        text.split_off(fields, rules_.grammar, carry_);
        const place start = std::exchange(at_, {at_.line + text.progress().lines, at_.offset + text.size()});
        made = block{std::move(text), start};
    }
    made.failure = fault_in_carry(piece, past_limit);
    made.ends_input = piece.last;
    ended_ = piece.last || made.failure;
    return made;
}

std::exception_ptr stitcher::fault_in_carry(const scanned_chunk& piece, std::optional<overflow> past_limit) {
    if (!past_limit && unfinished_bytes_ > rules_.max_record_bytes)
        past_limit = overflow{0, carry_.size() - unfinished_bytes_};
    if (!past_limit && !piece.last) return nullptr;

    const scan_state state = carry_.progress().state;
    const std::size_t entries = carry_.ends().size();
    const std::size_t field = rules_.grammar.is_lines() ? 0 : entries - through_record_end(carry_, entries) + 1;
    block rest{std::move(carry_), at_};
    const reporter& report = rules_.report;
    if (past_limit && past_limit->long_record_at) {
        const auto position = static_cast<std::uint32_t>(rest.text.begin() + *past_limit->long_record_at);
        return std::make_exception_ptr(rules_.record_too_long(rest.locate(position)));
    }
    if (past_limit) {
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
