#pragma once

#include "infer/shape.hpp"

#include <millrace/parse/table/table.hpp>

// A name such as `user.*` in the option `columns`, unless a column has that very name. It stands for each member of
// the struct `user`, and for each column of a header whose name starts with `user.`.
//
// A struct is read as one column, so that a member which comes late is found like any other. Only the batches that
// leave the reader have their members spread out.
namespace millrace::detail {

/// Returns `user` for `user.*`, and nothing for a name that is not a pattern.
std::optional<std::string> struct_named_by(std::string_view pattern);

/// Whether `pattern` is a member pattern that stands for a column called `name`.
bool fits_member_pattern(std::string_view name, std::string_view pattern) noexcept;

/// The columns that are read for one of the names in `chosen`. A pattern leaves out the columns that another name
/// stands for.
std::vector<const column_shape*> columns_read_for(const std::string& name, std::span<const std::string> chosen,
                                                  const table_shape& known);

/// Replaces each struct that a pattern among `chosen` names by the struct's members, without a copy.
batch with_members_spread(const batch& rows, std::span<const std::string> chosen);
table with_members_spread(table whole, std::span<const std::string> chosen);
schema with_members_spread(const schema& columns, std::span<const std::string> chosen);

} // namespace millrace::detail
