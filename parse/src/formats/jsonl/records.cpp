#include "formats/jsonl/records.hpp"

#include "formats/jsonl/layout/value_ends.hpp"
#include "text/json_escape.hpp"
#include "text/utf8.hpp"

#include <cstring>

namespace millrace::detail {

record_cursor::record_cursor(json_block& block, const json_syntax& syntax)
    : block_{block}, syntax_{syntax}, at_{block.piece.text.view().data()}, end_{at_ + block.piece.text.size()},
      state_{block.state}, located_{at_}, located_place_{block.start}, line_start_{at_} {
    find_invalid_text(block.survey.is_ascii ? end_ : at_);
}

void record_cursor::find_invalid_text(const char* from) {
    const std::string_view rest{from, end_};
    invalid_ = from + std::min(find_invalid_utf8(rest), rest.size());
}

const char* record_cursor::line_end() const noexcept {
    const void* const end = std::memchr(at_, syntax_.line_end, static_cast<std::size_t>(end_ - at_));
    return end != nullptr ? static_cast<const char*>(end) : end_;
}

void record_cursor::pass_line() noexcept { at_ = std::min(line_end() + 1, end_); }

record_cursor::found record_cursor::next() {
    if (failed_) return found::nothing;
    return syntax_.layout == json_layout::lines ? next_line() : next_item();
}

record_cursor::found record_cursor::next_line() {
    while (!syntax_.comment.empty() && std::string_view{at_, end_}.starts_with(syntax_.comment)) pass_line();
    line_start_ = at_;
    while (is_json_blank(*at_) && *at_ != syntax_.line_end) ++at_;
    if (at_ == end_) return found::nothing;
    if (*at_ != syntax_.line_end) return found::record;
    ++at_;
    return found::blank_line;
}

record_cursor::found record_cursor::next_item() {
    using enum array_state;
    for (;; ++at_) {
        while (is_json_blank(*at_)) ++at_;
        line_start_ = at_;
        if (syntax_.layout == json_layout::sequence) return at_ == end_ ? found::nothing : found::record;
        if (at_ == end_) {
            const bool is_empty_part = block_.state == before_item && block_.piece.text.size() == 0 && block_.is_first;
            if (block_.ends_input && state_ != after_array && state_ != before_array && !is_empty_part)
                fail(error(fault_kind::syntax, at_, "the array is never closed; the file may be cut short"));
            return found::nothing;
        }
        if (*at_ == '[' && (state_ == before_array || state_ == after_array)) {
            state_ = before_first_item;
        } else if (*at_ == ',' && state_ == after_item) {
            state_ = before_item;
        } else if (*at_ == ']' && (state_ == after_item || state_ == before_first_item)) {
            state_ = after_array;
        } else if (state_ == before_item || state_ == before_first_item) {
            state_ = after_item;
            return found::record;
        } else {
            fail(error(fault_kind::syntax, at_,
                       state_ == after_item ? "invalid JSON: a comma or ] is expected"
                                            : "more follows the end of the array of rows"));
            return found::nothing;
        }
    }
}

bool record_cursor::accept(const char* value_end) noexcept {
    if (value_end == nullptr) return false;
    const char* after = value_end;
    if (syntax_.layout == json_layout::lines) {
        while (*after != syntax_.line_end && is_json_blank(*after)) ++after;
        if (*after != syntax_.line_end && after != end_ && *after != '{') return false;
    }
    if (invalid_ < at_) find_invalid_text(at_);
    if (invalid_ < after || static_cast<std::size_t>(after - line_start_) > syntax_.max_record_bytes) return false;
    at_ = syntax_.layout == json_layout::lines && *after == syntax_.line_end ? after + 1 : after;
    return true;
}

parse_error record_cursor::explain(const json_fault& fault) {
    const char* const position = raw_.data() + fault.at;
    if (fault.too_deep) {
        return error(fault_kind::limit, position,
                     concat("the nesting has a depth of more than ", syntax_.max_depth, "; raise ",
                            block_.report->option("max_depth")));
    }
    const std::string_view rest = raw_.substr(fault.at);
    std::string_view shown = rest.substr(0, rest.find_first_of("\r\n", 1));
    const bool by_lines = syntax_.layout == json_layout::lines;
    // The block may end at any closing bracket, and the message must not depend on where it ends.
    if (const std::size_t bracket = shown.find_first_of("]}"); !by_lines && bracket != std::string_view::npos)
        shown = shown.substr(0, bracket + 1);
    return error(fault_kind::syntax, position,
                 concat("invalid JSON: ", fault.what,
                        rest.empty() ? (by_lines ? ", at the end of the line" : ", at the end of the input")
                                     : concat(", at \"", printable(shown, 20), '"'),
                        by_lines && !syntax_.rejects_bad_rows && syntax_.has_good_lines
                            ? "; to go on without such lines, " + block_.report->set("on_error", "skip")
                            : ""));
}

// Returns where the next record starts, or null if no valid value starts here.
const char* record_cursor::parse_across_line_ends(json_parser& parser) const {
    const std::string_view text = std::string_view{line_start_, end_}.substr(0, syntax_.max_record_bytes);
    if (parser.parse_first(text, syntax_.max_depth)) return nullptr;
    const std::string_view after{line_start_ + parser.root().end, end_};
    const std::size_t next =
        std::min(after.find_first_not_of(syntax_.line_end == '\n' ? " \t\r" : " \t"), after.size());
    if (next == after.size() || after[next] == syntax_.line_end) return after.data() + std::min(next + 1, after.size());
    return syntax_.may_start_next_row(after.substr(0, next + 1)) ? after.data() : nullptr;
}

std::optional<parse_error> record_cursor::parse(json_parser& parser) {
    const bool by_lines = syntax_.layout == json_layout::lines;
    const std::string_view text{line_start_, by_lines ? line_end() : end_};
    raw_ = text.substr(0, syntax_.max_record_bytes);
    const bool is_cut = raw_.size() != text.size();
    if (by_lines && !is_cut && raw_.ends_with('\r')) raw_.remove_suffix(1);
    std::optional<json_fault> fault =
        by_lines ? parser.parse(raw_, syntax_.max_depth) : parser.parse_first(raw_, syntax_.max_depth);
    const char* const loose_end = by_lines && fault ? parse_across_line_ends(parser) : nullptr;
    spans_lines_ = loose_end != nullptr;
    if (loose_end != nullptr) fault.reset();
    if ((!by_lines || loose_end != nullptr) && !fault) raw_ = parser.raw(parser.root());
    if (invalid_ < at_) find_invalid_text(at_);
    const char* const checked_end = raw_.data() + (fault ? std::min(fault->at + 1, raw_.size()) : raw_.size());

    // Where the text was cut, a fault near its end may be no more than the start of a long token.
    const bool is_too_long =
        is_cut && loose_end == nullptr && (fault ? fault->at + longest_escape_bytes >= raw_.size() : by_lines);
    const std::string_view advice = syntax_.rows_at.empty() ? syntax_.advice : std::string_view{};
    std::optional<parse_error> refusal;
    if (is_too_long) {
        refusal = error(fault_kind::limit, line_start_,
                        concat("the record is longer than ", syntax_.max_record_bytes, " bytes; ",
                               advice.empty() ? "" : concat(advice, "; otherwise, "), "raise ",
                               block_.report->option("max_record_bytes")));
    } else if (invalid_ < checked_end) {
        refusal = error(fault_kind::encoding, invalid_,
                        concat("the byte ", printable({invalid_, 1}), " is not UTF-8; name the file's ",
                               block_.report->option("encoding")));
    } else if (fault) {
        refusal = explain(*fault);
    } else if (parser.root().kind != json_kind::object && syntax_.takes_any_value) {
        parser.name_items();
    } else if (parser.root().kind != json_kind::object) {
        refusal = error(fault_kind::value, at_,
                        concat("a row must be a JSON object, which ", in_quotes(parser.raw(parser.root())),
                               " is not, as the first row was",
                               !by_lines && !advice.empty() ? concat("; ", advice)
                               : syntax_.rejects_bad_rows
                                   ? ""
                                   : "; to go on without such rows, " + block_.report->set("on_error", "skip")));
    }
    // Unless the layout is lines, nothing shows where the next row starts after a broken row.
    if (refusal && (by_lines ? is_too_long || (is_cut && fault) : fault.has_value())) fail(*refusal);
    at_ = loose_end != nullptr ? loose_end
          : by_lines           ? std::min(text.data() + text.size() + 1, end_)
                               : raw_.data() + raw_.size();
    return refusal;
}

json_place record_cursor::place_of(const char* position) {
    const auto pass = [&](json_place& from, std::string_view text) {
        from.pass(text, survey_lines(text, syntax_.line_end).lines, syntax_.line_end);
    };
    pass(located_place_, {std::exchange(located_, line_start_), line_start_});
    json_place there = located_place_;
    if (syntax_.layout == json_layout::lines && position != end_ && !spans_lines_) {
        there.at.offset += static_cast<std::size_t>(position - line_start_);
    } else {
        pass(there, {line_start_, position});
    }
    return there;
}

std::optional<place> record_cursor::own_line_start() {
    if (syntax_.layout == json_layout::lines) {
        const bool is_inside = may_span_line_end({block_.piece.text.view().data(), line_start_}, {at_, end_});
        return is_inside ? std::nullopt : std::optional{locate(line_start_)};
    }
    const char* start = at_;
    while (start != block_.piece.text.view().data() && (start[-1] == ' ' || start[-1] == '\t')) --start;
    if (start == block_.piece.text.view().data() || start[-1] != syntax_.line_end) return std::nullopt;
    place there = locate(at_);
    there.offset -= static_cast<std::size_t>(at_ - start);
    return there;
}

place record_cursor::locate(const char* position) { return place_of(position).at; }

std::string record_cursor::message(const char* position, std::string_view what) {
    const json_place there = place_of(position);
    return concat(block_.report->input_name, ": line ", there.at.line, ", column ",
                  there.at.offset - there.line_offset + 1, ": ", what);
}

parse_error record_cursor::error(fault_kind kind, const char* position, std::string_view what) {
    const place there = locate(position);
    return {message(position, what), kind, there.line, 0, there.offset, block_.report->input_path};
}

void record_cursor::fail(const parse_error& fault) {
    block_.failure = std::make_exception_ptr(fault);
    failed_ = true;
}

} // namespace millrace::detail
