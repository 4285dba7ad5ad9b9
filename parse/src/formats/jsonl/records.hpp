#pragma once

#include "formats/jsonl/splitter.hpp"
#include "text/json_text.hpp"

namespace millrace::detail {

/// Goes through the records of a stitched block, and checks all that stands between them.
/// A fault that ends the read becomes the block's failure, after which next() finds nothing more.
class record_cursor {
public:
    enum class found : std::uint8_t { record, blank_line, nothing };

    record_cursor(json_block& block, const json_syntax& syntax);

    /// A record must then be taken by accept(), parse() or pass_line().
    found next();
    [[nodiscard]] const char* record_start() const noexcept { return at_; }

    /// Takes the record if it is right for its value to end at `value_end`, which may be null. Only the grammar
    /// of the value is the caller's to check.
    bool accept(const char* value_end) noexcept;

    /// Takes the record by the reference parser. Gives a fault if it is no row. Where only a line is lost by
    /// that, the caller may go on.
    std::optional<parse_error> parse(json_parser& parser);

    void pass_line() noexcept;

    /// The record that parse() took last, without its line end.
    [[nodiscard]] std::string_view raw() const noexcept { return raw_; }

    /// Where the line of the record that was found last starts, if only blanks come before the record.
    std::optional<place> own_line_start();
    /// Of the block. Nothing is located after this.
    place end_place() { return locate(line_start_ = end_); }
    /// `position` is not before the record that was found last.
    place locate(const char* position);
    /// "input.jsonl: line 7, column 12: what". Columns count bytes.
    std::string message(const char* position, std::string_view what);
    parse_error error(fault_kind kind, const char* position, std::string_view what);

    [[nodiscard]] const json_syntax& syntax() const noexcept { return syntax_; }

    void fail(const parse_error& fault);
    [[nodiscard]] bool has_failed() const noexcept { return failed_; }

private:
    found next_line();
    found next_item();
    [[nodiscard]] const char* line_end() const noexcept;
    const char* parse_across_line_ends(json_parser& parser) const;
    void find_invalid_text(const char* from);
    parse_error explain(const json_fault& fault);
    json_place place_of(const char* position);

    json_block& block_;
    const json_syntax& syntax_;
    const char* at_;
    const char* const end_;
    const char* invalid_ = nullptr; ///< The next byte that is not UTF-8, or the end.
    std::string_view raw_;
    array_state state_;
    bool failed_ = false;
    bool spans_lines_ = false; ///< Among lines, the last record that was parsed may hold a line end.
    const char* located_;      ///< Lines have been counted up to here.
    json_place located_place_;
    const char* line_start_;
};

} // namespace millrace::detail
