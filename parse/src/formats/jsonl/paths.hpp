#pragma once

#include "infer/shape.hpp"

#include <span>

namespace millrace::detail {

/// Describes a step along a path such as `order.items[].price`.
struct path_step {
    column_shape* shape;
    bool is_needed; ///< True if the path ends here or goes on with a plain dot, and not with `?.` or `[]`.
};

/// Returns the shapes along `path`, or none. A name that itself holds dots wins over a member of a shorter name.
std::vector<path_step> follow_path(std::span<column_shape> columns, std::string_view path);

/// Works like follow_path(), but falls back to the only column whose name differs just in case.
std::vector<path_step> find_path(std::span<column_shape> columns, std::string_view name);

} // namespace millrace::detail
