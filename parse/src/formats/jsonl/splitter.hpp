#pragma once

#include "formats/format.hpp"
#include "formats/jsonl/brackets.hpp"
#include "formats/jsonl/layout/envelope.hpp"
#include "formats/jsonl/survey.hpp"

namespace millrace::detail {

/// Says what may come next outside the rows of a top-level array.
enum class array_state : std::uint8_t { before_array, before_first_item, before_item, after_item, after_array };

/// Holds a place, and the offset at which its line starts.
struct json_place {
    place at;
    std::uint64_t line_offset = 0;

    /// Moves over `text`, which holds `lines` line ends.
    void pass(std::string_view text, std::uint64_t lines, char line_end) noexcept;
};

struct json_block final : text_block {
    chunk piece; ///< Once stitched, the text is whole records and then a NUL, which stops every scan.
    const reporter* report = nullptr;
    json_place start;
    array_state state = array_state::after_item;
    bool is_first = false;   ///< No text of this input, or of this part of it, comes before.
    bool ends_input = false; ///< The input ended without a failure, so an array must end here.

    // The scan fills in the members below.
    line_survey survey;         ///< Once stitched, the survey covers at least the block's text.
    std::size_t head_bytes = 0; ///< The head ends at the first byte that no earlier chunk can have escaped.
    bracket_scan brackets;      ///< Covers the text after the head.
};

/// Cuts after a line end that is inside no value or, in the other layouts, after a row's closing bracket. A line feed
/// never occurs inside a JSON string, so lines are cut with no regard to quotes, and a broken line cannot swallow the
/// next line.
class json_splitter final : public splitter {
public:
    json_splitter(json_syntax syntax, const reporter& report, text_origin origin, bool reaches_end);

    [[nodiscard]] std::unique_ptr<text_block> scan(chunk piece) const override;
    bool stitch(text_block& scanned) override;

private:
    /// Says where the last row that ends in a chunk ends. `bytes` is zero if no row does.
    struct row_end {
        std::size_t bytes = 0;
        bool has_left_array = false;
    };

    void remove_envelope(json_block& block);
    [[nodiscard]] parse_error explain(json_envelope::fault fault, std::string_view text) const;
    [[nodiscard]] row_end find_last_row_end(const json_block& block, json_nesting& nesting) const;
    std::size_t through_last_row(const json_block& block);
    [[nodiscard]] std::size_t before_footer(std::string_view lines) const;
    void join(text_buffer& text);
    void cut(json_block& block, std::size_t whole_bytes);
    std::exception_ptr fault_at_end(const text_end& end);

    json_syntax syntax_;
    reporter report_;
    bool reaches_end_;
    text_buffer carry_{0, 0};
    line_survey carried_;
    std::size_t unfinished_bytes_ = 0; ///< The bytes of the carry after its last whole record.
    json_place carry_start_;
    std::uint64_t first_offset_ = carry_start_.at.offset;
    array_state state_;
    json_nesting nesting_;
    bool left_array_ = false; ///< The array had closed at the end of the last whole row.
    std::optional<json_envelope> envelope_;
};

} // namespace millrace::detail
