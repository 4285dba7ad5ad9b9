#pragma once

#include "infer/shape.hpp"

#include <millrace/parse/table/table.hpp>

// A name such as `user.*` in the option `columns`, unless a column has that very name. It stands for each member of
// the struct `user`, and for each column of a header whose name starts with `user.`.
//
// A struct is read as one column, so that a member which comes late is found like any other. Only the batches that
// leave the reader have their members spread out.
namespace millrace::detail {

/// `user`, of `user.*`. Any other name has none.
std::optional<std::string> struct_named_by(std::string_view pattern);

/// Whether `pattern` is one, and a column that is called `name` is among those that it stands for.
bool fits_member_pattern(std::string_view name, std::string_view pattern) noexcept;

/// The columns that are read for one of the names in `chosen`. A pattern leaves out those that another name stands for.
std::vector<const column_shape*> columns_read_for(const std::string& name, std::span<const std::string> chosen,
                                                  const table_shape& known);

/// Puts its members in the place of each struct that a pattern among `chosen` names, without a copy.
batch with_members_spread(const batch& rows, std::span<const std::string> chosen);
table with_members_spread(table whole, std::span<const std::string> chosen);
schema with_members_spread(const schema& columns, std::span<const std::string> chosen);

} // namespace millrace::detail
