#pragma once

#include "formats/jsonl/layout/value_ends.hpp"
#include "text/json_text.hpp"

#include <span>

namespace millrace::detail {

/// Checks the text around the arrays that rows_at names, and turns that text into blanks. What is left is plain arrays
/// of rows, at their own lines and offsets. Only one token is held at a time, however long the text is.
///
///     {"kind":"page","data":[{"k":1},{"k":3}],"next":null}
///                           [{"k":1},{"k":3}]
class json_envelope {
public:
    enum class problem : std::uint8_t { invalid, too_deep, no_array };
    struct fault {
        std::size_t at;
        problem why;
    };

    /// With `starts_in_rows`, the text is a later part of an input.
    json_envelope(std::string path, std::size_t max_depth, bool starts_in_rows);

    /// Takes the next piece of the input. `rows` is the nesting at its start, if the piece starts inside an array of
    /// rows.
    std::optional<fault> blank_out(std::span<char> text, json_nesting rows);

    [[nodiscard]] bool is_in_rows() const noexcept { return in_rows_; }
    [[nodiscard]] bool is_between_values() const noexcept { return open_.empty() && token_.empty(); }

private:
    static constexpr std::size_t off_path = std::string::npos;

    enum class expected : std::uint8_t { value, key, colon, comma };
    struct container {
        bool is_object;
        std::size_t path_bytes; ///< The length of the path that leads here, with its dot, or off_path.
        std::size_t index = 0;
    };

    bool take(char byte);
    bool take_in_token(char byte);
    bool end_token();
    bool begin_value(char byte);
    bool close(char bracket);
    void end_value() noexcept;

    std::string path_;
    std::size_t max_depth_;
    std::vector<container> open_;
    expected next_ = expected::value;
    std::string token_; ///< Only the end of a long string is kept.
    std::string key_;
    json_nesting in_token_;
    json_parser parser_;
    problem problem_ = problem::invalid;
    bool may_close_ = false;
    bool in_rows_ = false;
    bool has_met_rows_ = false; ///< The current top-level value has had its rows.
};

} // namespace millrace::detail
