#include "formats/jsonl/splitter.hpp"

#include "text/json_text.hpp"

namespace millrace::detail {

namespace {

void survey_block(json_block& block, const json_syntax& syntax) {
    const std::string_view text = block.piece.text.view();
    block.survey = survey_lines(text, syntax.line_end);
    if (syntax.layout == json_layout::lines) return;
    const std::size_t plain = text.find_first_not_of('\\');
    block.head_bytes = plain == std::string_view::npos ? text.size() : plain + 1;
    block.brackets = scan_brackets(text.substr(block.head_bytes));
}

} // namespace

void json_place::pass(std::string_view text, std::uint64_t lines, char line_end) noexcept {
    if (lines != 0) line_offset = at.offset + text.rfind(line_end) + 1;
    at.line += lines;
    at.offset += text.size();
}

json_splitter::json_splitter(json_syntax syntax, const reporter& report, text_origin origin, bool reaches_end)
    : syntax_{std::move(syntax)}, report_{report}, reaches_end_{reaches_end},
      carry_start_{origin.at, origin.at.line == syntax_.first_line ? std::min(syntax_.first_offset, origin.at.offset)
                                                                   : origin.at.offset},
      state_{origin.at.offset <= syntax_.first_offset ? array_state::before_array : array_state::before_item},
      nesting_{syntax_.layout == json_layout::array && state_ == array_state::before_array ? -1 : 0} {
    if (!syntax_.rows_at.empty()) envelope_.emplace(syntax_.rows_at, syntax_.max_depth, nesting_.depth == 0);
    if (origin.splitter_state == 0) return;
    state_ = static_cast<array_state>(origin.splitter_state);
    left_array_ = state_ == array_state::after_array;
    nesting_.depth = left_array_ ? -1 : 0;
}

std::unique_ptr<text_block> json_splitter::scan(chunk piece) const {
    auto block = std::make_unique<json_block>();
    block->piece = std::move(piece);
    block->report = &report_;
    survey_block(*block, syntax_);
    return block;
}

json_splitter::row_end json_splitter::find_last_row_end(const json_block& block, json_nesting& nesting) const {
    const std::string_view text = block.piece.text.view();
    row_end last;
    const auto follow = [&](const bracket_scan& scan, std::size_t begin) {
        const bracket_walk& walk = scan.walks[nesting.in_string ? 1 : 0];
        if (nesting.depth + walk.lowest <= 0) last = {begin + walk.lowest_end, nesting.depth + walk.lowest < 0};
        nesting = {nesting.depth + walk.depth, nesting.in_string != scan.odd_quotes, scan.ends_in_escape};
    };
    if (syntax_.takes_any_value && syntax_.layout == json_layout::array) {
        // A number or a string has no bracket to end it, so each row is ended by what follows it.
        for (std::size_t at = 0; at < text.size(); ++at) {
            const bool is_outside = !nesting.in_string && !nesting.in_escape && nesting.depth == 0;
            if (is_outside && (text[at] == ',' || text[at] == ']')) last = {at + 1, text[at] == ']'};
            nesting.take(text[at]);
        }
    } else if (!text.empty()) {
        const std::size_t escaped = nesting.in_escape ? 1 : 0;
        follow(scan_brackets(text.substr(escaped, block.head_bytes - escaped)), escaped);
        if (block.head_bytes < text.size()) follow(block.brackets, block.head_bytes);
        if (last.has_left_array && nesting.depth >= 0) { // Another array has begun, whose rows end less deep.
            nesting = {-1};
            follow(scan_brackets(text.substr(last.bytes)), last.bytes);
        }
    }
    return last;
}

/// Returns how many bytes of the chunk lie before the end of the last record that ends in the chunk.
std::size_t json_splitter::through_last_row(const json_block& block) {
    const std::string_view text = block.piece.text.view();
    if (syntax_.layout == json_layout::lines) return text.rfind(syntax_.line_end) + 1;
    row_end last = find_last_row_end(block, nesting_);
    if (envelope_ && nesting_.depth < 0) last = {text.size(), true}; // Only blanks follow the array.
    if (last.bytes != 0) left_array_ = last.has_left_array;
    return last.bytes;
}

// Most chunks lie inside an array of rows, as their brackets show, and are left as they are.
void json_splitter::remove_envelope(json_block& block) {
    chunk& piece = block.piece;
    json_nesting after_head = nesting_;
    bool stays_in_rows = envelope_->is_in_rows();
    for (const char byte : piece.text.view().substr(0, block.head_bytes)) {
        after_head.take(byte);
        stays_in_rows = stays_in_rows && after_head.depth >= 0;
    }
    if (stays_in_rows && after_head.depth + block.brackets.walks[after_head.in_string ? 1 : 0].lowest >= 0) return;

    const std::optional<json_envelope::fault> fault =
        envelope_->blank_out({piece.text.base() + piece.text.begin(), piece.text.size()}, nesting_);
    const bool is_cut_short = piece.last && reaches_end_ && !piece.failure && piece.undecodable.empty() &&
                              !envelope_->is_in_rows() && !envelope_->is_between_values();
    if (fault || is_cut_short) {
        const json_envelope::fault found =
            fault.value_or(json_envelope::fault{piece.text.size(), json_envelope::problem::invalid});
        static_cast<text_end&>(piece) = {true, {}, std::make_exception_ptr(explain(found, piece.text.view()))};
        piece.text.drop_back(piece.text.size() - found.at);
    }
    survey_block(block, syntax_);
}

parse_error json_splitter::explain(json_envelope::fault fault, std::string_view text) const {
    json_place there = carry_start_;
    for (const std::string_view passed : {carry_.view(), text.substr(0, fault.at)})
        there.pass(passed, survey_lines(passed, syntax_.line_end).lines, syntax_.line_end);
    if (fault.why == json_envelope::problem::too_deep)
        return report_.error(fault_kind::limit, there.at,
                             concat("the nesting has a depth of more than ", syntax_.max_depth, "; raise ",
                                    report_.option("max_depth")));
    if (fault.why == json_envelope::problem::no_array)
        return report_.error(fault_kind::header, there.at,
                             concat(report_.option("rows_at"), " names ", in_quotes(syntax_.rows_at),
                                    ", but the value on this line has no such array",
                                    syntax_.advice.empty() ? "" : "; ", syntax_.advice));
    return report_.error(fault_kind::syntax, there.at,
                         fault.at == text.size() ? "the JSON around the rows is never closed; the file may be cut short"
                                                 : concat("invalid JSON around the rows, in column ",
                                                          there.at.offset - there.line_offset + 1));
}

std::size_t json_splitter::before_footer(std::string_view lines) const {
    for (std::size_t held = 0; held < syntax_.footer_records && !lines.empty();) {
        const std::string_view last = lines.substr(lines.substr(0, lines.size() - 1).rfind(syntax_.line_end) + 1);
        lines.remove_suffix(last.size());
        const bool is_comment = !syntax_.comment.empty() && last.starts_with(syntax_.comment);
        if (!is_comment && !std::ranges::all_of(last, is_json_blank)) ++held;
    }
    return lines.size();
}

void json_splitter::join(text_buffer& text) {
    if (carry_.size() == 0 || text.try_prepend(carry_)) return;
    carry_.append(text.view());
    text = std::exchange(carry_, text_buffer{0, 0});
}

/// Leaves the first `whole_bytes` of the joined text in the block, and carries the rest.
void json_splitter::cut(json_block& block, std::size_t whole_bytes) {
    text_buffer& text = block.piece.text;
    const std::string_view rest = text.view().substr(whole_bytes);
    carry_.clear(syntax_.line_end);
    carry_.append(rest);
    block.survey = std::exchange(carried_, survey_lines(rest, syntax_.line_end));
    text.drop_back(rest.size());
    carry_start_.pass(text.view(), block.survey.lines - carried_.lines, syntax_.line_end);
    if (whole_bytes == 0) return;
    state_ = left_array_                 ? array_state::after_array
             : text.view().back() == ',' ? array_state::before_item
                                         : array_state::after_item;
}

std::exception_ptr json_splitter::fault_at_end(const text_end& end) {
    if (end.undecodable.empty()) return end.failure;
    carry_start_.pass(carry_.view(), carried_.lines, syntax_.line_end);
    return std::make_exception_ptr(report_.error(fault_kind::encoding, carry_start_.at, end.undecodable));
}

bool json_splitter::stitch(text_block& scanned) {
    auto& block = static_cast<json_block&>(scanned);
    text_buffer& text = block.piece.text;
    if (envelope_) remove_envelope(block);
    block.start = carry_start_;
    block.state = state_;
    block.is_first = carry_start_.at.offset == first_offset_;
    carried_ = {carried_.lines + block.survey.lines, carried_.is_ascii && block.survey.is_ascii};
    const std::size_t finished = through_last_row(block);
    unfinished_bytes_ = finished != 0 ? text.size() - finished : unfinished_bytes_ + text.size();
    const bool ends_well = block.piece.last && !block.piece.failure && block.piece.undecodable.empty();
    // A record that is too long goes to the decoder unfinished, so that the decoder refuses it with its exact place.
    constexpr std::size_t gap_bytes = 4096; // This allows for the text between two rows.
    bool overflows = unfinished_bytes_ > syntax_.max_record_bytes + gap_bytes;
    if (finished == 0 && !ends_well && !overflows) {
        carry_.append(text.view());
        text = text_buffer{0, 0};
    } else {
        join(text);
        if (syntax_.layout == json_layout::lines && finished != 0 && !block.piece.last) {
            unfinished_bytes_ =
                text.size() - end_of_whole_values(text.view(), text.size() - unfinished_bytes_, syntax_);
            overflows = unfinished_bytes_ > syntax_.max_record_bytes + gap_bytes;
        }
        const std::string_view whole =
            text.view().substr(0, text.size() - (ends_well || overflows ? 0 : unfinished_bytes_));
        cut(block, overflows || !reaches_end_ ? whole.size() : before_footer(whole));
    }
    block.text_bytes = text.size();
    text.room(1).front() = '\0';
    if (!envelope_) block.text = text.view();
    block.end.at = carry_start_.at;
    if (syntax_.layout != json_layout::lines) block.end.splitter_state = static_cast<std::uint64_t>(state_);
    block.ends_input = ends_well && reaches_end_;
    if (overflows || carry_.size() - std::min(carry_.size(), unfinished_bytes_) > syntax_.max_record_bytes) {
        block.failure = std::make_exception_ptr(
            report_.error(fault_kind::limit, carry_start_.at,
                          concat(overflows ? "no row ends within " : "the footer is longer than ",
                                 syntax_.max_record_bytes, " bytes; raise ", report_.option("max_record_bytes"))));
    } else if (block.piece.last) {
        block.failure = fault_at_end(block.piece);
    }
    return !block.piece.last && !block.failure;
}

} // namespace millrace::detail
