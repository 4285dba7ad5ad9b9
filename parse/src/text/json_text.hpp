#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The grammar of RFC 8259, with NaN, Infinity and -Infinity as numbers. Half a surrogate pair is a fault,
// since UTF-8 cannot hold it.

namespace millrace::detail {

enum class json_kind : std::uint8_t { null, boolean, integer, real, string, array, object };

/// A value or a key. The tokens of what it holds follow it, each member as its key and then its value.
struct json_token {
    json_kind kind;
    bool has_escapes; ///< Of a string.
    bool is_position; ///< A key made up by name_items(), whose `end` is the item's number.
    std::uint32_t begin;
    std::uint32_t end;
    std::uint32_t span; ///< How many tokens it takes, with all that it holds.

    [[nodiscard]] const json_token* next() const noexcept { return this + span; }
};

struct json_fault {
    std::size_t at;
    std::string_view what;
    bool too_deep = false;
};

constexpr bool is_json_blank(char byte) noexcept { return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n'; }

/// The reference parser. It needs no stack however deep the value, and leaves UTF-8 unchecked.
class json_parser {
public:
    /// Parses one value with any blanks around it. `text` is below 4 GiB, and must outlive the tokens' use.
    std::optional<json_fault> parse(std::string_view text, std::size_t max_depth);

    /// Parses only the first value of `text`, and ignores whatever follows.
    std::optional<json_fault> parse_first(std::string_view text, std::size_t max_depth);

    /// After a fault in an array or an object, closes every open value, so that the tokens so far can be walked.
    void close_open_values() noexcept;

    /// Turns a value that is not an object into an object. An array's items, or else the value itself, get the keys
    /// column_1 and so on.
    void name_items();

    [[nodiscard]] const json_token& root() const noexcept { return tokens_.front(); }
    /// Returns the token's text as it was written.
    [[nodiscard]] std::string_view raw(const json_token& token) const noexcept {
        return text_.substr(token.begin, token.is_position ? 0 : token.end - token.begin);
    }
    /// Returns a string's text with its escapes decoded. The result may lie in `scratch`.
    std::string_view content(const json_token& string, std::string& scratch) const;

private:
    [[nodiscard]] char peek() const noexcept { return at_ < text_.size() ? text_[at_] : '\0'; }
    void skip_blanks() noexcept;
    void skip_plain_text() noexcept;
    bool refuse(std::string_view what) noexcept;
    bool take_key();
    bool take_scalar();
    bool take_string();
    bool take_number();
    bool take_digits() noexcept;
    void add_token(json_kind kind, std::size_t begin, bool has_escapes = false);
    bool close_finished();

    std::string_view text_;
    std::size_t at_ = 0;
    std::string_view fault_;
    std::vector<json_token> tokens_;
    std::vector<json_token> unnamed_;
    std::vector<std::uint32_t> open_; ///< The arrays and objects around at_.
};

/// What stands between the quotes of a valid string, with its escapes decoded into `scratch`.
std::string_view unescape_json(std::string_view inside, std::string& scratch);

/// Copies valid JSON without the blanks between its tokens, and returns the end of the copy.
char* copy_compact_json(std::string_view valid, char* out) noexcept;

/// Whether `text` is one JSON value in valid UTF-8.
bool is_json_value(std::string_view text);

} // namespace millrace::detail
