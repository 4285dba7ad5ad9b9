#pragma once

#include "values/print/printed_text.hpp"

#include <array>
#include <cstdint>
#include <span>
#include <string>

namespace millrace::detail {

/// Consecutive strings in Arrow's layout.
struct string_run {
    const std::int32_t* offsets; ///< Of the first string, and one more than there are strings.
    const char* bytes;
    std::size_t readable_bytes; ///< Nothing is read past these.

    std::string_view operator[](std::size_t index) const noexcept {
        return {bytes + offsets[index], static_cast<std::size_t>(offsets[index + 1] - offsets[index])};
    }
    [[nodiscard]] std::size_t bytes_of(std::size_t count) const noexcept {
        return static_cast<std::size_t>(offsets[count] - offsets[0]);
    }
};

/// The most that JSON makes of `count` strings with so many bytes in all.
constexpr std::size_t most_json_bytes(std::size_t bytes, std::size_t count = 1) noexcept {
    return 6 * bytes + 2 * count;
}

/// The strings are UTF-8. Every control character is escaped, so the result is safe on a terminal too.
void print_json_strings(string_run strings, std::span<printed_cell> cells, printed_text& text);

/// The reference for that kernel. Returns the end.
char* print_json_string(std::string_view text, char* out) noexcept;

/// Prints the character at `from` as it stands in a JSON string, and moves past it.
char* print_json_character(const char*& from, const char* end, char* out) noexcept;

/// A valid JSON value, without its line ends, and with the control characters that JSON allows escaped.
char* print_json_value(std::string_view value, char* out) noexcept;

/// What becomes of text that a spreadsheet would run.
enum class formula_rule : std::uint8_t { ignore, report, disarm };

/// When a field of delimited text needs quotes: when a reader would split it, trim it or take it for null.
class field_quoting {
public:
    /// `marks` are up to four bytes that count as delimiters.
    field_quoting(std::string_view marks, std::string null_word, bool always, formula_rule formulas);

    /// Sets `formula` to the first text that is reported, unless it has one. That borrows from `strings`.
    void print(string_run strings, std::span<printed_cell> cells, printed_text& text, std::string_view& formula) const;

    /// The reference for that kernel. Returns the end.
    char* print(std::string_view text, char* out, std::string_view& formula) const noexcept;

    static constexpr std::size_t most_bytes(std::size_t bytes, std::size_t count = 1) noexcept {
        return 2 * bytes + 3 * count;
    }

    [[nodiscard]] const std::array<char, 4>& marks() const noexcept { return marks_; }
    [[nodiscard]] bool always() const noexcept { return always_; }

    /// Whether the first byte of a text, which is not empty, leaves its quoting to the others.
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
