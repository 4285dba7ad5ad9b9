#pragma once

#include "values/print/printed_text.hpp"

#include <array>
#include <cstdint>
#include <span>
#include <string>

namespace millrace::detail {

/// Refers to consecutive strings in Arrow's layout.
struct string_run {
    const std::int32_t* offsets; ///< Starts at the first string, and has one more entry than there are strings.
    const char* bytes;
    std::size_t readable_bytes; ///< Nothing is read past this many bytes.

    std::string_view operator[](std::size_t index) const noexcept {
        return {bytes + offsets[index], static_cast<std::size_t>(offsets[index + 1] - offsets[index])};
    }
    [[nodiscard]] std::size_t bytes_of(std::size_t count) const noexcept {
        return static_cast<std::size_t>(offsets[count] - offsets[0]);
    }
};

/// Returns the largest size in JSON of `count` strings that have `bytes` bytes in all.
constexpr std::size_t most_json_bytes(std::size_t bytes, std::size_t count = 1) noexcept {
    return 6 * bytes + 2 * count;
}

/// The strings must be UTF-8. Every control character is escaped, so the result is safe on a terminal too.
void print_json_strings(string_run strings, std::span<printed_cell> cells, printed_text& text);

/// This is the reference for print_json_strings(). Returns the end of the output.
char* print_json_string(std::string_view text, char* out) noexcept;

/// Prints the character at `from` as it appears in a JSON string, and moves `from` past it.
char* print_json_character(const char*& from, const char* end, char* out) noexcept;

/// Prints a valid JSON value, without its line ends, and with the control characters that JSON allows escaped.
char* print_json_value(std::string_view value, char* out) noexcept;

/// Says what happens to text that a spreadsheet would run as a formula.
enum class formula_rule : std::uint8_t { ignore, report, disarm };

/// Quotes the fields of delimited text that need quotes: those where a reader would split the field, trim it or take it
/// for null.
class field_quoting {
public:
    /// `marks` are up to four bytes that count as delimiters.
    field_quoting(std::string_view marks, std::string null_word, bool always, formula_rule formulas);

    /// Sets `formula` to the first text that is reported as a formula, unless `formula` is set already. `formula` then
    /// borrows from `strings`.
    void print(string_run strings, std::span<printed_cell> cells, printed_text& text, std::string_view& formula) const;

    /// This is the reference for the overload above. Returns the end of the output.
    char* print(std::string_view text, char* out, std::string_view& formula) const noexcept;

    static constexpr std::size_t most_bytes(std::size_t bytes, std::size_t count = 1) noexcept {
        return 2 * bytes + 3 * count;
    }

    [[nodiscard]] const std::array<char, 4>& marks() const noexcept { return marks_; }
    [[nodiscard]] bool always() const noexcept { return always_; }

    /// Returns whether the first byte of a non-empty text is ordinary, so that the other bytes decide the quoting.
    [[nodiscard]] bool has_plain_start(std::string_view text) const noexcept {
        return !odd_starts_[static_cast<unsigned char>(text.front())];
    }

private:
    [[nodiscard]] bool needs_quotes(std::string_view text) const noexcept;

    std::array<char, 4> marks_{};
    std::string null_word_;
    bool always_;
    formula_rule formulas_;
    std::array<bool, 256> odd_starts_{};
};

} // namespace millrace::detail
