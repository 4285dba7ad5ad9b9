#pragma once

#include "formats/jsonl/splitter.hpp"
#include "text/json_text.hpp"

namespace millrace::detail {

/// Goes through the records of a stitched block, and checks the text between them. A fault that ends the read becomes
/// the block's failure, after which next() finds nothing more.
class record_cursor {
public:
    enum class found : std::uint8_t { record, blank_line, nothing };

    record_cursor(json_block& block, const json_syntax& syntax);

    /// Moves to the next record, which must then be taken by accept(), parse() or pass_line().
    found next();
    [[nodiscard]] const char* record_start() const noexcept { return at_; }

    /// Takes the record if its value may validly end at `value_end`, which may be null. The caller need only check the
    /// grammar of the value.
    bool accept(const char* value_end) noexcept;

    /// Takes the record with the reference parser. Returns a fault if the record is not a row. If the fault costs only
    /// a line, the caller may go on.
    std::optional<parse_error> parse(json_parser& parser);

    void pass_line() noexcept;

    /// Returns the record that parse() took last, without its line end.
    [[nodiscard]] std::string_view raw() const noexcept { return raw_; }

    /// Returns where the current record's line starts, if only blanks come before the record.
    std::optional<place> own_line_start();
    /// Returns the place where the block ends. No position may be located afterwards.
    place end_place() { return locate(line_start_ = end_); }
    /// `position` must not be before the current record.
    place locate(const char* position);
    /// Returns a message such as "input.jsonl: line 7, column 12: what". Columns count bytes.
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
    bool spans_lines_ = false; ///< The layout is lines, but the last parsed record may hold a line end.
    const char* located_;      ///< Lines have been counted up to here.
    json_place located_place_;
    const char* line_start_;
};

} // namespace millrace::detail
