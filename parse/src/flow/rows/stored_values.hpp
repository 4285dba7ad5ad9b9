#pragma once

#include "flow/rows/member_tree.hpp"
#include "values/values.hpp"

// A member that holds no others, as its column stores it. Both functions throw unwritable_value.
namespace millrace::detail {

/// For a column of fixed width, or of bools.
value_slot stored_value(const member_node& member, const char* at);

/// For a string or json column. The text is valid for that column, and may lie in `scratch`.
std::string_view stored_text(const member_node& member, const char* at, std::string& scratch);

} // namespace millrace::detail
