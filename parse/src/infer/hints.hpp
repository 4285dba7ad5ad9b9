#pragma once

#include "infer/shape.hpp"
#include "text/messages.hpp"

#include <span>

namespace millrace::detail {

/// Words hints about the options that would parse one column's values. Each option is tried on the values before a hint
/// names it.
struct column_hints {
    const value_syntax& syntax;
    const reporter& report;
    std::string_view name;
    bool between_semicolons = false;

    /// What it would take to read all of `values` in the column of `rule`, as a clause such as "if the comma is a
    /// decimal mark, set decimal to ','". Empty if nothing would. Where two candidates fit, the clause gives both:
    /// nothing is guessed.
    [[nodiscard]] std::string to_read(std::span<const std::string> values, const value_rule& rule) const;

    /// Returns "set schema to 'price:float64'", followed by the options that name the format of `rule`.
    [[nodiscard]] std::string to_give(const value_rule& rule) const;

    /// Works as to_give() does, but includes the members or items of the column.
    [[nodiscard]] std::string to_give_column(const column_shape& column) const;

    /// Returns only the options that name the format of `rule`, or nothing if the rule needs no option.
    [[nodiscard]] std::string to_give_format(const value_rule& rule) const;

    /// Words a change of type for a column that the schema already names.
    [[nodiscard]] std::string to_change_type(data_type type) const;

    /// Returns the notice for a column whose format was inferred from its values alone. `example` may be empty.
    [[nodiscard]] std::string about_format(const value_rule& rule, std::string_view example) const;

    /// Returns the cause and the remedy for a value that does not fit a given type. If `ends_read` is false, on_error
    /// is already set.
    [[nodiscard]] std::string about_misfit(std::string_view text, const value_rule& rule, bool ends_read = true) const;
};

/// Describes the format that a column has proven: "with a decimal comma", "in the format '%d/%m/%Y'". Empty if no
/// format was proven.
std::string proven_format(const value_rule& rule);

/// Returns a clause such as `"2.5" is not an int64`.
std::string is_not_a(std::string_view text, const value_rule& rule);

/// Describes the type with its proven format: "float64 with a decimal comma".
std::string describe(const value_rule& rule);

} // namespace millrace::detail
