#pragma once

#include "infer/shape.hpp"
#include "text/messages.hpp"

#include <span>

namespace millrace::detail {

/// Words the options that would read one column's values. Each is tried on them before it is named.
struct column_hints {
    const value_syntax& syntax;
    const reporter& report;
    std::string_view name;
    bool between_semicolons = false;

    /// What it would take to read all of `values` in the column of `rule`, as a clause such as
    /// "if the comma is a decimal mark, set decimal to ','". Empty if nothing would. Where two
    /// candidates fit, it gives both: nothing is guessed.
    [[nodiscard]] std::string to_read(std::span<const std::string> values, const value_rule& rule) const;

    /// "set schema to 'price:float64'", and the options that name the spelling of `rule`.
    [[nodiscard]] std::string to_give(const value_rule& rule) const;

    /// The same with the members or items of a column.
    [[nodiscard]] std::string to_give_column(const column_shape& column) const;

    /// Only the options that name the spelling. Empty if it needs none.
    [[nodiscard]] std::string to_spell(const value_rule& rule) const;

    /// The same for a column that the schema names already.
    [[nodiscard]] std::string to_change_type(data_type type) const;

    /// What to say of a column that is read in a spelling that only its values show. `example` may be empty.
    [[nodiscard]] std::string about_spelling(const value_rule& rule, std::string_view example) const;

    /// What to say of a value that does not fit a given type: the cause, and the remedy. Unless it
    /// ends the read, on_error is set already.
    [[nodiscard]] std::string about_misfit(std::string_view text, const value_rule& rule, bool ends_read = true) const;
};

/// The spelling that a column has proven: "with a decimal comma", "in the format '%d/%m/%Y'". Empty if it has none.
std::string proven_spelling(const value_rule& rule);

/// "2.5" is not an int64.
std::string is_not_a(std::string_view text, const value_rule& rule);

/// The type with that spelling: "float64 with a decimal comma".
std::string describe(const value_rule& rule);

} // namespace millrace::detail
