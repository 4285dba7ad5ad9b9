#include "flow/read/widening.hpp"

#include "flow/read/arrangement.hpp"

#include <cstring>

namespace millrace::detail {
namespace {

bool widens_flat(data_type from, data_type to) noexcept {
    if (to.id == type_id::timestamp)
        return from.id == type_id::date || (from.id == to.id && from.nanoseconds <= to.nanoseconds);
    return from == to || (from.id == type_id::int64 && to.id == type_id::float64);
}

/// The evidence has shown that each integer converts to a float exactly.
void make_floats(const column_layout& values) noexcept {
    char* const bytes = static_cast<char*>(values.values);
    for (std::size_t at = 0; at < values.size * sizeof(double); at += sizeof(double)) {
        std::int64_t whole = 0;
        std::memcpy(&whole, bytes + at, sizeof whole);
        const auto real = static_cast<double>(whole);
        std::memcpy(bytes + at, &real, sizeof real);
    }
}

template <std::signed_integral Count>
void scale_times(column_layout& values, std::uint64_t factor, batch_data& batch) {
    const std::shared_ptr<char> memory =
        column_arena{column_arena::use::streaming}.allocate((values.size + 8) * sizeof(std::int64_t));
    batch.keep(memory);
    const auto* const counts = static_cast<const Count*>(values.values);
    std::transform(counts, counts + values.size, reinterpret_cast<std::int64_t*>(memory.get()), [factor](Count count) {
        return static_cast<std::int64_t>(static_cast<std::uint64_t>(std::int64_t{count}) * factor);
    });
    values.values = memory.get();
}

bool widen_children(column_layout& values, const field& wanted, batch_data& batch) {
    std::unordered_map<std::string_view, const column*> own;
    for (const column& child : std::span{values.children, values.described->children.size()})
        own.emplace(column_access::layout(child).described->name, &child);
    const auto children = std::make_shared<std::vector<column>>();
    batch.keep(children);
    null_columns nulls{values.size, batch};
    for (const field& member : wanted.children) {
        const auto found = own.find(member.name);
        children->push_back(found != own.end() ? *found->second : column{nulls.of(member)});
        if (found != own.end() && !widen(column_access::layout(children->back()), member, batch)) return false;
    }
    values.children = children->data();
    return true;
}

} // namespace

bool widens_in_memory(const column_shape& before, const column_shape& after) {
    if (!before.seen.has(evidence::value) && !before.given) return true;
    if (!widens_flat(before.rule.type, after.rule.type)) return false;
    // Merging adds members at the end.
    for (std::size_t at = 0; is_nested(before.rule.type.id) && at < before.children.size(); ++at) {
        if (!widens_in_memory(before.children[at], after.children[at])) return false;
    }
    return true;
}

bool widen(column_layout& values, const field& wanted, batch_data& batch) {
    const data_type from = values.described->type;
    const data_type to = wanted.type;
    // A null of any other type may have been a word such as NA, which is text in a text column.
    if (values.null_count == values.size && from != to && (from.id == type_id::string || !is_text(to.id))) {
        values = null_columns{values.size, batch}.of(wanted);
        return true;
    }
    if (!widens_flat(from, to) || (is_nested(to.id) && !widen_children(values, wanted, batch))) return false;
    const std::uint64_t unit = to.nanoseconds ? 1000 : 1;
    if (from.id == type_id::int64 && to.id == type_id::float64) make_floats(values);
    if (from.id == type_id::date && to.id == type_id::timestamp)
        scale_times<std::int32_t>(values, 86'400'000'000 * unit, batch);
    if (from.id == type_id::timestamp && from.nanoseconds != to.nanoseconds)
        scale_times<std::int64_t>(values, unit, batch);
    values.described = &wanted;
    return true;
}

} // namespace millrace::detail
