#pragma once

#include "text/messages.hpp"
#include "values/values.hpp"

#include <span>

namespace millrace::detail {

/// Words the options that would read one column's values. Each is tried on them before it is named.
struct column_hints {
    const value_syntax& syntax;
    const reporter& report;
    std::string_view name;

    /// What it would take to read all of `values` in the column of `rule`, as a clause such as
    /// "if the comma is a decimal mark, set decimal to ','". Empty if nothing would. Where two
    /// readings fit, it gives both: nothing is guessed.
    [[nodiscard]] std::string to_read(std::span<const std::string> values, const value_rule& rule) const;

    /// "set schema to 'price:float64'", and the options that name the spelling of `rule`.
    [[nodiscard]] std::string to_give(const value_rule& rule) const;

    /// The same for a column that the schema names already.
    [[nodiscard]] std::string to_change_type(data_type type) const;

    /// What to say of a value that does not fit the column: the cause, and the remedy. Unless it
    /// ends the read, on_error is set already.
    [[nodiscard]] std::string about_misfit(std::string_view text, const value_rule& rule, bool ends_read = true) const;
};

/// The spelling that a column has proven: "with a decimal comma", "in the format '%d/%m/%Y'". Empty if it has none.
std::string proven_spelling(const value_rule& rule);

/// The type with that spelling: "float64 with a decimal comma".
std::string describe(const value_rule& rule);

} // namespace millrace::detail
