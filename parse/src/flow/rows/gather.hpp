#pragma once

#include "flow/rows/member_tree.hpp"
#include "table/table_builder.hpp"

// Copies the members of structs into columns, for writing.
namespace millrace::detail {

/// Thrown for a value that cannot be written.
struct unwritable_value {
    std::string what;
    /// A path such as ".items[2].sku". Each container that the exception passes puts its step in front.
    std::string path{};
};

/// Adds one struct to the columns of its members. Throws unwritable_value, and the columns must then be truncated.
void gather_members(std::span<const member_node> members, const char* owner, std::span<column_builder> columns);

} // namespace millrace::detail
