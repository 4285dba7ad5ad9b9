#pragma once

#include "flow/rows/member_tree.hpp"
#include "formats/value_address.hpp"
#include "table/batch_data.hpp"
#include "values/values.hpp"

// Copies columns into the members of structs: one column at a time, for a tile of rows that stays in the cache.
namespace millrace::detail {

/// Describes consecutive rows of a column, and where their values go.
struct fill_tile {
    const column_layout& column;
    std::size_t first_row;
    std::span<char* const> owners; ///< Each row's owner, or null for a row that is skipped.
    std::ptrdiff_t offset = 0;     ///< The distance from an owner to the member.

    /// Calls `function(row, member)` for each row that has an owner.
    template <std::invocable<std::size_t, char*> Function>
    void for_each(Function function) const {
        // The fields are copied, since the compiler must otherwise assume that a store to a member changes them.
        const auto [first, all, distance] = std::tuple{first_row, owners, offset};
        for (std::size_t index = 0; index < all.size(); ++index) {
            if (char* const owner = all[index]) function(first + index, owner + distance);
        }
    }
};

/// Describes a value that its member cannot hold.
struct member_misfit {
    std::size_t row;
    std::string what;
    std::vector<value_step> steps{}; ///< The path to the value, innermost step first.
    bool is_made_null = false;       ///< The member is a std::optional, so the row can stay under on_error::null.
};

/// Says how the JSON inside a map is read.
struct fill_rules {
    value_syntax syntax;
    bool refuses_unknown_keys = false;
};

/// Fills the members of a tile, and adds to `misfits`. A member whose key was absent is left as it is.
void fill_members(const member_node& member, const fill_tile& tile, const fill_rules& rules,
                  std::vector<member_misfit>& misfits);

/// Works like fill_members(), for a member that holds no others. Every row that has an owner must have a value.
void fill_single_values(const member_node& member, const fill_tile& tile, std::vector<member_misfit>& misfits);

/// Works like fill_single_values(), for a map.
void fill_maps(const member_node& map, const fill_tile& tile, const fill_rules& rules,
               std::vector<member_misfit>& misfits);

} // namespace millrace::detail
