#include "infer/shape.hpp"

#include "table/batch_data.hpp"
#include "text/ascii.hpp"

#include <bit>

namespace millrace::detail {
namespace {

constexpr std::size_t never_more_within = 100'000;

std::size_t hash_but_for_case(std::string_view name) noexcept {
    std::size_t hash = 0;
    for (const char byte : name) hash = hash * 131 + static_cast<unsigned char>(to_lower(byte));
    return hash;
}

bool merge_children(column_shape& into, const column_shape& other) {
    if (other.children.empty()) return false;
    std::unordered_map<std::string_view, const column_shape*> unmatched;
    for (const column_shape& child : other.children) unmatched.emplace(child.name, &child);
    bool changed = false;
    for (column_shape& child : into.children) {
        if (const auto found = unmatched.extract(child.name)) changed = merge(child, *found.mapped()) || changed;
    }
    if (into.given || unmatched.empty()) return changed;
    for (const column_shape& child : other.children) {
        if (unmatched.contains(child.name)) into.children.push_back(child);
    }
    if (into.children.size() > never_more_members || count_within(into) > never_more_within) into.seen.kinds = 0;
    return true;
}

/// In a column whose type is given, a value that contradicts the earlier values is a bad value and not evidence.
evidence without_contradictions(const column_shape& into, evidence more) noexcept {
    if (into.seen.has(evidence::json)) return {.seen = more.seen & (evidence::offset | evidence::local)};
    if (std::popcount(into.seen.currencies | more.currencies) > 1) more.currencies = 0;
    return !more.has_candidates() || merge(into.own, more).has_candidates() ? more : evidence{};
}

} // namespace

field column_shape::to_field() const {
    field made{name, rule.type};
    if (!is_nested(rule.type.id)) return made;
    made.children.reserve(children.size());
    for (const column_shape& child : children) made.children.push_back(child.to_field());
    return made;
}

column_shape given_shape(const field& given) {
    column_shape shape{.name = given.name, .given = given.type, .rule = {given.type}};
    for (const field& child : given.children) shape.children.push_back(given_shape(child));
    return shape;
}

bool comes_before(const std::vector<std::string>& one, const std::vector<std::string>& other, std::string_view name) {
    if (one.empty() || other.empty()) return !one.empty();
    const auto differs_in_case = [&](const auto& keys) { return keys.size() == 1 && keys.front() != name; };
    if (differs_in_case(one) || differs_in_case(other)) return !differs_in_case(one);
    return std::ranges::lexicographical_compare(
        other, one, [](const std::string& left, const std::string& right) { return left.size() < right.size(); });
}

std::size_t count_within(const column_shape& shape) noexcept {
    std::size_t count = shape.children.size();
    for (const column_shape& child : shape.children) count += count_within(child);
    return count;
}

bool merge(column_shape& into, const column_shape& other) {
    if (!other.given && comes_before(into.keys, other.keys, into.name)) return false;
    const bool has_better_keys = comes_before(other.keys, into.keys, into.name);
    if (has_better_keys) into.keys = other.keys;
    if (!into.given && (other.given || has_better_keys)) {
        column_shape replaced = std::exchange(into, other);
        into.name = std::move(replaced.name);
        into.keys = std::move(replaced.keys);
        return true;
    }
    const std::pair before{into.seen, into.apart};
    into.seen = merge(into.seen, into.given ? without_contradictions(into, other.seen) : other.seen);
    into.own = merge(into.own, into.given ? without_contradictions(into, other.own) : other.own);
    into.apart = merge(into.apart, other.apart);
    const auto may_nest = [&] { return (into.seen.kinds & (evidence::list | evidence::structure)) != 0; };
    const bool has_changed_within = may_nest() && merge_children(into, other);
    if (!may_nest() && !into.given) into.children = {};
    return has_changed_within || has_better_keys || before != std::pair{into.seen, into.apart};
}

const column_shape* table_shape::find(const std::string& name, const table_shape* beside) const {
    const column_shape* similar = nullptr;
    for (auto [each, end] = positions_.equal_range(hash_but_for_case(name)); each != end; ++each) {
        const column_shape& column = columns_[each->second];
        if (column.name == name) return &column;
        if (named_by == names::header && equal_but_for_case(column.name, name) &&
            (similar == nullptr || &column < similar))
            similar = &column;
    }
    const bool is_taken = similar != nullptr && beside != nullptr && beside->find(similar->name)->name != name;
    return is_taken ? nullptr : similar;
}

column_shape& table_shape::add(column_shape column) {
    positions_.emplace(hash_but_for_case(column.name), columns_.size());
    return columns_.emplace_back(std::move(column));
}

void table_shape::add_all(const table_shape& other) {
    widest_row = std::max(widest_row, other.widest_row);
    if (columns_.empty()) columns_.reserve(other.columns_.size());
    for (const column_shape& column : other.columns_) {
        if (column_shape* const known = find(column.name, &other)) {
            merge(*known, column);
        } else {
            add(column);
        }
    }
}

} // namespace millrace::detail
