#include "formats/jsonl/paths.hpp"

#include "text/affixes.hpp"
#include "text/ascii.hpp"

#include <algorithm>

namespace millrace::detail {
namespace {

bool follow_from(column_shape& shape, std::string_view rest, std::vector<path_step>& steps);

bool follow_among(std::span<column_shape> shapes, std::string_view path, std::vector<path_step>& steps) {
    if (const auto exact = std::ranges::find(shapes, path, &column_shape::name); exact != shapes.end())
        return follow_from(*exact, {}, steps);
    return std::ranges::any_of(shapes, [&](column_shape& each) {
        return path.starts_with(each.name) && follow_from(each, path.substr(each.name.size()), steps);
    });
}

bool follow_from(column_shape& shape, std::string_view rest, std::vector<path_step>& steps) {
    steps.push_back({&shape, rest.empty() || rest.starts_with('.')});
    if (rest.empty()) return true;
    const type_id type = shape.rule.type.id;
    if (type == type_id::list && take_prefix(rest, "[]") && follow_from(shape.children.front(), rest, steps))
        return true;
    if (type == type_id::structure && (take_prefix(rest, ".") || take_prefix(rest, "?.")) &&
        follow_among(shape.children, rest, steps))
        return true;
    steps.pop_back();
    return false;
}

} // namespace

std::vector<path_step> follow_path(std::span<column_shape> columns, std::string_view path) {
    std::vector<path_step> steps;
    follow_among(columns, path, steps);
    return steps;
}

std::vector<path_step> find_path(std::span<column_shape> columns, std::string_view name) {
    if (std::vector<path_step> steps = follow_path(columns, name); !steps.empty()) return steps;
    const auto is_similar = [&](const column_shape& each) { return equal_but_for_case(each.name, name); };
    if (std::ranges::count_if(columns, is_similar) != 1) return {};
    return {{&*std::ranges::find_if(columns, is_similar), true}};
}

} // namespace millrace::detail
