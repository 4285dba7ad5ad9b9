#pragma once

#include "flow/rows/gather.hpp"
#include "text/messages.hpp"

// These functions visit the contents of a member, for writing. Each adds its step to the path of an unwritable_value
// that passes through.
namespace millrace::detail {

/// Calls `function(item)` for the address of each item of a vector or an array.
template <std::invocable<const char*> Function>
void for_each_item(const member_node& list, const char* at, Function function) {
    const item_range items =
        list.kind() == member_kind::array ? item_range{at, list.type->length} : list.type->items(at);
    std::size_t index = 0;
    try {
        for (; index < items.count; ++index)
            function(static_cast<const char*>(items.first) + index * list.content().type->size);
    } catch (unwritable_value& failure) {
        failure.path.insert(0, concat('[', index, ']'));
        throw;
    }
}

/// Calls `function()`, which works on the value under `key`.
template <std::invocable Function>
void under_key(std::string_view key, Function function) {
    try {
        function();
    } catch (unwritable_value& failure) {
        failure.path.insert(0, concat('.', key));
        throw;
    }
}

inline std::vector<map_entry> entries_of(const member_node& map, const char* at) {
    std::vector<map_entry> entries;
    map.type->list_entries(at, entries);
    return entries;
}

/// The items of a std::vector<bool> have no addresses.
inline const std::vector<bool>& bools_at(const char* at) noexcept {
    return *reinterpret_cast<const std::vector<bool>*>(at);
}

/// Returns the optional's value, or null if the optional is empty.
inline const char* content_of(const member_node& optional, const char* at) {
    return static_cast<const char*>(optional.type->items(at).first);
}

} // namespace millrace::detail
