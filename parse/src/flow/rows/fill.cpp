#include "flow/rows/fill.hpp"

#include "text/messages.hpp"

#include <filesystem>

namespace millrace::detail {
namespace {

constexpr std::string_view about_missing_value = "the value is missing; make its member a std::optional";

void fill_values(const member_node& member, const fill_tile& tile, const fill_rules& rules,
                 std::vector<member_misfit>& misfits);

/// Stores a null, and returns false if the member cannot hold a null.
bool store_null(const member_node& member, char* at) {
    switch (member.kind()) {
    case member_kind::string: reinterpret_cast<std::string*>(at)->clear(); return true;
    case member_kind::path: reinterpret_cast<std::filesystem::path*>(at)->clear(); return true;
    case member_kind::bool_vector: reinterpret_cast<std::vector<bool>*>(at)->clear(); return true;
    case member_kind::optional:
    case member_kind::vector:
    case member_kind::map: member.type->clear(at); return true;
    default: return false;
    }
}

/// Stores the tile's nulls, and returns the members that still need a value.
std::vector<char*> store_nulls(const member_node& member, const fill_tile& tile, std::vector<member_misfit>& misfits) {
    std::vector<char*> with_values(tile.owners.size());
    const column_layout& column = tile.column;
    tile.for_each([&](std::size_t row, char* at) {
        if (bit_at(column.validity, row)) {
            with_values[row - tile.first_row] = at;
        } else if ((column.present == nullptr || bit_at(column.present, row)) && !store_null(member, at)) {
            misfits.push_back({row, std::string{about_missing_value}});
        }
    });
    return with_values;
}

void fill_optionals(const member_node& optional, const fill_tile& tile, const fill_rules& rules,
                    std::vector<member_misfit>& misfits) {
    std::vector<char*> contents(tile.owners.size());
    tile.for_each([&](std::size_t row, char* at) {
        contents[row - tile.first_row] = static_cast<char*>(optional.type->open(at, 1));
    });
    const std::size_t earlier = misfits.size();
    fill_values(optional.content(), {tile.column, tile.first_row, contents}, rules, misfits);
    for (member_misfit& each : std::span{misfits}.subspan(earlier)) {
        if (!each.steps.empty()) continue;
        optional.type->clear(tile.owners[each.row - tile.first_row] + tile.offset);
        each.is_made_null = true;
    }
}

void fill_structs(const member_node& whole, const fill_tile& tile, const fill_rules& rules,
                  std::vector<member_misfit>& misfits) {
    for (std::size_t index = 0; index < whole.children.size(); ++index) {
        const member_node& member = whole.children[index];
        const column_layout& column = column_access::layout(tile.column.children[index]);
        const std::size_t earlier = misfits.size();
        fill_members(member, {column, tile.first_row, tile.owners, tile.offset + member.offset}, rules, misfits);
        for (member_misfit& each : std::span{misfits}.subspan(earlier)) each.steps.emplace_back(member.column.name);
    }
}

/// Makes room for each row's items, and then fills the items of all the rows as one tile.
void fill_lists(const member_node& list, const fill_tile& tile, const fill_rules& rules,
                std::vector<member_misfit>& misfits) {
    const std::span offsets{static_cast<const std::int32_t*>(tile.column.values) + tile.first_row,
                            tile.owners.size() + 1};
    const std::size_t item_bytes = list.content().type->size;
    std::vector<char*> items(static_cast<std::size_t>(offsets.back() - offsets.front()));
    tile.for_each([&](std::size_t row, char* at) {
        const std::int32_t* const ends = &offsets[row - tile.first_row];
        const auto count = static_cast<std::size_t>(ends[1] - ends[0]);
        if (list.kind() == member_kind::array && count != list.type->length) {
            misfits.push_back(
                {row, concat("the list has ", count_of(count, "item"), ", and its array needs ", list.type->length)});
            return;
        }
        char* const first = list.kind() == member_kind::array ? at : static_cast<char*>(list.type->open(at, count));
        for (std::size_t item = 0; item < count; ++item) items[ends[0] - offsets[0] + item] = first + item * item_bytes;
    });
    const std::size_t earlier = misfits.size();
    const column_layout& column = column_access::layout(*tile.column.children);
    fill_members(list.content(), {column, static_cast<std::size_t>(offsets[0]), items}, rules, misfits);
    for (member_misfit& each : std::span{misfits}.subspan(earlier)) {
        const auto start = std::ranges::upper_bound(offsets, static_cast<std::int32_t>(each.row)) - 1;
        each.steps.emplace_back(each.row - static_cast<std::size_t>(*start));
        each.row = tile.first_row + static_cast<std::size_t>(start - offsets.begin());
    }
}

/// A std::vector<bool> is filled separately, because its items have no addresses.
void fill_bool_vectors(const fill_tile& tile, std::vector<member_misfit>& misfits) {
    const auto* const offsets = static_cast<const std::int32_t*>(tile.column.values);
    const column_layout& items = column_access::layout(*tile.column.children);
    tile.for_each([&](std::size_t row, char* at) {
        auto& bools = *reinterpret_cast<std::vector<bool>*>(at);
        bools.resize(static_cast<std::size_t>(offsets[row + 1] - offsets[row]));
        for (std::size_t item = 0; item < bools.size(); ++item) {
            bools[item] = bit_at(items.values, offsets[row] + item);
            if (!bit_at(items.validity, offsets[row] + item))
                misfits.push_back({row, std::string{about_missing_value}, {item}});
        }
    });
}

/// Every row that has an owner must have a value.
void fill_values(const member_node& member, const fill_tile& tile, const fill_rules& rules,
                 std::vector<member_misfit>& misfits) {
    switch (member.kind()) {
    case member_kind::optional: return fill_optionals(member, tile, rules, misfits);
    case member_kind::structure: return fill_structs(member, tile, rules, misfits);
    case member_kind::vector:
    case member_kind::array: return fill_lists(member, tile, rules, misfits);
    case member_kind::bool_vector: return fill_bool_vectors(tile, misfits);
    case member_kind::map: return fill_maps(member, tile, rules, misfits);
    default: return fill_single_values(member, tile, misfits);
    }
}

} // namespace

void fill_members(const member_node& member, const fill_tile& tile, const fill_rules& rules,
                  std::vector<member_misfit>& misfits) {
    if (tile.column.null_count == 0) return fill_values(member, tile, rules, misfits);
    const std::vector<char*> with_values = store_nulls(member, tile, misfits);
    fill_values(member, {tile.column, tile.first_row, with_values}, rules, misfits);
}

} // namespace millrace::detail
