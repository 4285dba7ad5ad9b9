#pragma once

#include <millrace/parse/table/schema.hpp>

#include <optional>
#include <string>
#include <vector>

namespace millrace {
struct table_options;
} // namespace millrace

namespace millrace::detail {

/// Holds the formats of a table's values, as far as the options give them.
struct value_syntax {
    char decimal = '.';
    std::string thousands{};
    std::vector<std::string> null_words{};
    std::vector<std::string> currencies{}; ///< The longest sign comes first.
    bool percent = false;
    std::string date_format{};     ///< Applies to each column that it fits.
    bool proves = true;            ///< A column may prove a format of its own.
    bool infers = true;            ///< If false, a column without a given type is text.
    bool infers_json = true;       ///< Works like `infers`, for the values of JSON.
    bool names_decimal = false;    ///< `decimal` was chosen, and is not just the default.
    bool refuses_overflow = false; ///< A number that is too large for a given float type is bad, and not infinite.

    [[nodiscard]] bool is_null_word(std::string_view text) const noexcept;

    /// Returns whether the text is null in a column that is not text: NA, NULL, 0000-00-00 and the like.
    [[nodiscard]] bool means_no_value(std::string_view text, bool type_is_given) const noexcept;
};

/// Reads numbers as JSON and C write them, whatever the options say.
inline const value_syntax plain_syntax{};
/// Works like plain_syntax, for the members of structs, which refuse overflow.
inline const value_syntax plain_member_syntax{.refuses_overflow = true};

/// Throws usage_error for marks and date formats that cannot work.
value_syntax syntax_of(const table_options& options);

struct number_marks {
    char decimal = '.';
    std::string thousands{};

    bool operator==(const number_marks&) const = default;
};

/// Says how one column is read.
struct value_rule {
    data_type type{};
    /// The type was inferred, so a value must also keep all that its text says: no code with leading
    /// zeros, no whole number that a float would round, no offset beside local times.
    bool inferred = false;
    std::string time_format{};           ///< An empty format means ISO 8601.
    bool format_is_proven = false;       ///< The format comes from the values, and not from an option.
    std::optional<number_marks> marks{}; ///< Marks that the values prove replace the table's marks.
    bool plus_is_sign = false;           ///< Some values are negative, so "+4400000001" is not a phone number.
    bool checks_offsets = false;    ///< A given timestamp refuses offsets, or local times, as an inferred one does.
    std::uint32_t currencies = ~0U; ///< The currencies that a value may have, as bits from currency_of().

    [[nodiscard]] char decimal(const value_syntax& syntax) const noexcept {
        return marks ? marks->decimal : syntax.decimal;
    }
    [[nodiscard]] const std::string& thousands(const value_syntax& syntax) const noexcept {
        return marks ? marks->thousands : syntax.thousands;
    }

    bool operator==(const value_rule&) const = default;
};

/// Has room for a value of any type but string. A bool is one byte here.
struct alignas(8) value_slot {
    char bytes[16]; // NOLINT(modernize-avoid-c-arrays)
};

constexpr bool is_number(type_id type) noexcept {
    return type == type_id::int32 || type == type_id::int64 || type == type_id::uint64 || type == type_id::float32 ||
           type == type_id::float64 || type == type_id::decimal;
}
constexpr bool is_day_or_timestamp(type_id type) noexcept {
    return type == type_id::date || type == type_id::timestamp;
}

/// Returns the bytes that one value takes in a column, or zero for bool, string and nested types.
std::size_t value_bytes(type_id type) noexcept;

/// Returns whether the whole of `text` is a value of the rule's type, and stores the value. `text` must have no quotes.
/// This is the reference for every conversion.
bool convert_value(std::string_view text, const value_rule& rule, const value_syntax& syntax, value_slot& value);

/// Works like convert_value(), for a caller that does not need the value.
bool fits(std::string_view text, const value_rule& rule, const value_syntax& syntax);

} // namespace millrace::detail
