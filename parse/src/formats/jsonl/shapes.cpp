#include "formats/jsonl/shapes.hpp"

#include "text/affixes.hpp"
#include "text/ascii.hpp"

#include <algorithm>

namespace millrace::detail {
namespace {

bool is_nothing(const column_shape& shape) noexcept { return !shape.has_values && shape.rule.type.id != type_id::json; }
bool is_empty_object(const column_shape& shape) noexcept {
    return !shape.has_values && shape.rule.type.id == type_id::json;
}

/// The columns that take a row whenever this one does.
std::size_t count_members_within(const column_shape& shape) noexcept {
    if (shape.rule.type.id != type_id::structure) return 0;
    std::size_t count = shape.children.size();
    for (const column_shape& member : shape.children) count += count_members_within(member);
    return count;
}

bool become(column_shape& known, column_shape wider) {
    wider.name = std::move(known.name);
    wider.keys = std::move(known.keys);
    known = std::move(wider);
    return true;
}

bool widen_members(column_shape& known, const column_shape& seen) {
    known.most_members = std::max(known.most_members, seen.most_members);
    std::unordered_map<std::string_view, std::size_t> unmatched;
    for (std::size_t at = 0; at < seen.children.size(); ++at) unmatched.emplace(seen.children[at].name, at);
    bool changed = false;
    for (column_shape& member : known.children) {
        const auto found = unmatched.find(member.name);
        if (found == unmatched.end()) continue;
        changed = widen_json_shape(member, seen.children[found->second]) || changed;
        unmatched.erase(found);
    }
    for (const column_shape& member : seen.children) {
        if (unmatched.contains(member.name)) known.children.push_back(member);
    }
    if (!changed && unmatched.empty()) return false;
    return !has_data_for_keys(known) || become(known, inferred_shape({}, type_id::json));
}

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

column_shape inferred_shape(std::string name, type_id type, bool has_values) {
    column_shape shape;
    shape.name = std::move(name);
    shape.rule.type = type;
    shape.rule.inferred = true;
    shape.has_values = has_values;
    return shape;
}

bool is_open(const column_shape& shape) noexcept {
    const type_id type = shape.rule.type.id;
    return shape.rule.inferred && type != type_id::date && type != type_id::timestamp;
}

bool has_data_for_keys(const column_shape& shape) noexcept {
    // Keys can be data at several levels at once, with few at each.
    constexpr std::size_t most_within_each = 16;
    const std::size_t most = std::max(shape.most_members, usual_most_members);
    return shape.children.size() > most || count_members_within(shape) > most * most_within_each;
}

bool widen_json_shape(column_shape& known, const column_shape& seen) {
    const type_id held = known.rule.type.id;
    const type_id met = seen.rule.type.id;
    if (!known.rule.inferred || is_nothing(seen) || (held == type_id::json && known.has_values)) return false;
    if (is_nothing(known) || (is_empty_object(known) && met == type_id::structure)) return become(known, seen);
    if (is_empty_object(seen) && (is_empty_object(known) || held == type_id::structure)) return false;
    if (held == type_id::structure && met == held) return widen_members(known, seen);
    if (held == type_id::list && met == held) return widen_json_shape(known.children.front(), seen.children.front());
    if ((held == met && held != type_id::json) || (held == type_id::float64 && met == type_id::int64)) return false;
    // An integer that a float would round is then a misfit, which widens the column once more.
    const bool shares_float = held == type_id::int64 && met == type_id::float64;
    return become(known, inferred_shape({}, shares_float ? type_id::float64 : type_id::json));
}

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
