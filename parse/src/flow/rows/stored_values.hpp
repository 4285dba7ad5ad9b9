#pragma once

#include "flow/rows/member_tree.hpp"
#include "values/values.hpp"

// These functions convert a member that holds no others to the form that its column stores. Both throw
// unwritable_value.
namespace millrace::detail {

/// Returns the value for a column of fixed width, or of bools.
value_slot stored_value(const member_node& member, const char* at);

/// Returns the text for a string or json column. The text is valid for that column, and may lie in `scratch`.
std::string_view stored_text(const member_node& member, const char* at, std::string& scratch);

} // namespace millrace::detail
