#pragma once

#include <millrace/parse/table/schema.hpp>

#include <string>
#include <vector>

namespace millrace::detail {

/// How a table spells its values.
struct value_syntax {
    char decimal = '.';
    std::string thousands;
    std::vector<std::string> null_words;

    [[nodiscard]] bool is_null_word(std::string_view text) const noexcept;
};

/// How one column is read.
struct value_rule {
    data_type type;
    /// The type was inferred, so a value must also keep all that its text says: no code with leading
    /// zeros, no whole number that a float would round.
    bool inferred = false;
    std::string time_format; ///< Empty: ISO 8601.
};

/// Room for a value of any type but string. A bool is one byte here.
struct alignas(8) value_slot {
    char bytes[16]; // NOLINT(modernize-avoid-c-arrays)
};

/// The bytes that one value takes in a column. Zero for bool and string.
std::size_t value_bytes(type_id type) noexcept;

/// The reference for every conversion: whether the whole of `text` is a value of the type, and which.
/// `text` has no quotes.
bool convert_value(std::string_view text, const value_rule& rule, const value_syntax& syntax, value_slot& value);

/// The same test, for a caller that does not need the value.
bool fits(std::string_view text, const value_rule& rule, const value_syntax& syntax);

/// The narrowest inferred type that holds both the values of `rule` and `text`.
type_id widen_for(std::string_view text, value_rule rule, const value_syntax& syntax);

} // namespace millrace::detail
