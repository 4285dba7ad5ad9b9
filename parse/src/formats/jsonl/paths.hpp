#pragma once

#include "infer/shape.hpp"

#include <span>

namespace millrace::detail {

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
