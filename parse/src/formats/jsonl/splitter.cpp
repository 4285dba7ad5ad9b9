#include "formats/jsonl/splitter.hpp"

#include "text/json_text.hpp"

namespace millrace::detail {

line_survey survey_lines(std::string_view text, char line_end) noexcept {
    constexpr std::size_t step_bytes = 240; // Counted in bytes, which the compiler vectorises.
    std::uint64_t lines = 0;
    std::uint8_t all_bits = 0;
    const auto survey = [&](const char* first, std::size_t size) {
        std::uint8_t count = 0;
        for (std::size_t at = 0; at < size; ++at) {
            count = static_cast<std::uint8_t>(count + (first[at] == line_end ? 1 : 0));
            all_bits |= static_cast<std::uint8_t>(first[at]);
        }
        lines += count;
    };
    for (; text.size() >= step_bytes; text.remove_prefix(step_bytes)) survey(text.data(), step_bytes);
    survey(text.data(), text.size());
    return {lines, all_bits < 0x80};
}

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
      depth_{syntax_.layout == json_layout::array && state_ == array_state::before_array ? -1 : 0} {}

std::unique_ptr<text_block> json_splitter::scan(chunk piece) const {
    auto block = std::make_unique<json_block>();
    block->piece = std::move(piece);
    block->report = &report_;
    const std::string_view text = block->piece.text.view();
    block->survey = survey_lines(text, syntax_.line_end);
    if (syntax_.layout != json_layout::lines) {
        const std::size_t plain = text.find_first_not_of('\\');
        block->head_bytes = plain == std::string_view::npos ? text.size() : plain + 1;
        block->brackets = scan_brackets(text.substr(block->head_bytes));
    }
    return block;
}

std::size_t json_splitter::follow(const bracket_scan& scan) {
    const bracket_walk& walk = scan.walks[in_string_ ? 1 : 0];
    const bool ends_row = depth_ + walk.lowest <= 0;
    left_array_ = left_array_ || depth_ + walk.lowest < 0;
    depth_ += walk.depth;
    in_string_ = in_string_ != scan.odd_quotes;
    in_escape_ = scan.ends_in_escape;
    return ends_row ? walk.lowest_end : 0;
}

/// How many bytes of the chunk lie before the end of the last record that ends in it.
std::size_t json_splitter::through_last_row(const json_block& block) {
    const std::string_view text = block.piece.text.view();
    if (syntax_.layout == json_layout::lines) return text.rfind(syntax_.line_end) + 1;
    if (text.empty()) return 0;
    const std::size_t escaped = in_escape_ ? 1 : 0;
    const std::size_t in_head = follow(scan_brackets(text.substr(escaped, block.head_bytes - escaped)));
    const std::size_t in_rest = block.head_bytes < text.size() ? follow(block.brackets) : 0;
    return in_rest != 0 ? block.head_bytes + in_rest : in_head != 0 ? escaped + in_head : 0;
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
    if (whole_bytes != 0) state_ = left_array_ ? array_state::after_array : array_state::after_item;
}

std::exception_ptr json_splitter::fault_at_end(const text_end& end) {
    if (end.undecodable.empty()) return end.failure;
    carry_start_.pass(carry_.view(), carried_.lines, syntax_.line_end);
    return std::make_exception_ptr(report_.error(fault_kind::encoding, carry_start_.at, end.undecodable));
}

bool json_splitter::stitch(text_block& scanned) {
    auto& block = static_cast<json_block&>(scanned);
    text_buffer& text = block.piece.text;
    block.start = carry_start_;
    block.state = state_;
    carried_ = {carried_.lines + block.survey.lines, carried_.is_ascii && block.survey.is_ascii};
    const std::size_t finished = through_last_row(block);
    unfinished_bytes_ = finished != 0 ? text.size() - finished : unfinished_bytes_ + text.size();
    const bool ends_well = block.piece.last && !block.piece.failure && block.piece.undecodable.empty();
    // The decoder is handed a record that is too long as far as it goes, and refuses it with its exact place.
    constexpr std::size_t gap_bytes = 4096; // For what stands between two rows.
    const bool overflows = unfinished_bytes_ > syntax_.max_record_bytes + gap_bytes;
    if (finished == 0 && !ends_well && !overflows) {
        carry_.append(text.view());
        text = text_buffer{0, 0};
    } else {
        join(text);
        const std::string_view whole =
            text.view().substr(0, text.size() - (ends_well || overflows ? 0 : unfinished_bytes_));
        cut(block, overflows || !reaches_end_ ? whole.size() : before_footer(whole));
    }
    block.text_bytes = text.size();
    text.room(1).front() = '\0';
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
