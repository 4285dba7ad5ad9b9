#pragma once

// How the types of JSON columns widen. Two stand-ins have no values: a string column that has seen only
// nulls, and a json column that has seen only empty objects, since few readers take a struct with no members.
//
//     nothing -> bool | string | int64 -> float64 | list | {} -> struct      and from each of them -> json

#include "formats/shape.hpp"

#include <span>

namespace millrace::detail {

/// An inferred struct may always have this many members. With more, its objects must be well filled.
inline constexpr std::size_t usual_most_members = 100;

/// Below this depth values stay JSON. Arrow's readers refuse types that nest 64 deep.
inline constexpr std::size_t deepest_inferred = 32;

column_shape inferred_shape(std::string name, type_id type, bool has_values = true);

/// Whether the column is widened for what does not fit. A type that only another format infers is not.
bool is_open(const column_shape& shape) noexcept;

/// Whether a struct has grown so far past its most_members that its keys must be data.
bool has_data_for_keys(const column_shape& shape) noexcept;

/// As table_format::widen.
bool widen_json_shape(column_shape& known, const column_shape& seen);

/// A step along a path such as `order.items[].price`.
struct path_step {
    column_shape* shape;
    bool is_needed; ///< The path goes on with a plain dot, or ends here: not with `?.` or `[]`.
};

/// The shapes along `path`, or none. A name that holds dots itself comes before a member of a shorter one.
std::vector<path_step> follow_path(std::span<column_shape> columns, std::string_view path);

/// The same, or else the only column whose name differs just in case.
std::vector<path_step> find_path(std::span<column_shape> columns, std::string_view name);

} // namespace millrace::detail
