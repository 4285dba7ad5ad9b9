#include "flow/rows/gather.hpp"

#include "flow/rows/member_integers.hpp"
#include "flow/rows/stored_values.hpp"
#include "formats/encoder_values.hpp"
#include "text/json_text.hpp"
#include "text/messages.hpp"
#include "text/utf8.hpp"

#include <filesystem>

namespace millrace::detail {
namespace {

/// Calls `function(item)` for the address of each item of a vector or an array.
template <std::invocable<const char*> Function>
void for_each_item(const member_node& list, const char* at, Function function) {
    if (list.kind() == member_kind::bool_vector) {
        for (const bool item : *reinterpret_cast<const std::vector<bool>*>(at))
            function(reinterpret_cast<const char*>(&item));
        return;
    }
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

std::vector<map_entry> entries_of(const member_node& map, const char* at) {
    std::vector<map_entry> entries;
    map.type->list_entries(at, entries);
    return entries;
}

const char* content_of(const member_node& optional, const char* at) {
    return static_cast<const char*>(optional.type->items(at).first);
}

/// A map has no column of its own for its values, so it is printed here, with all that it holds.
void print_as_json(const member_node& member, const char* at, std::string& out) {
    const auto print_entry = [&](std::string_view key, const member_node& value, const char* value_at) {
        out.append(out.back() == '{' ? "" : ",").append(as_json(key)).push_back(':');
        under_key(key, [&] { print_as_json(value, value_at, out); });
    };
    const type_id column = member.column.type.id;
    if (member.kind() == member_kind::optional) {
        const char* const content = content_of(member, at);
        content != nullptr ? print_as_json(member.content(), content, out) : void(out += "null");
    } else if (member.kind() == member_kind::map) {
        out += '{';
        for (const auto& [key, value] : entries_of(member, at)) {
            if (find_invalid_utf8(key) != std::string_view::npos)
                throw unwritable_value{concat("the key ", in_quotes(key), " is not valid UTF-8")};
            print_entry(key, member.content(), static_cast<const char*>(value));
        }
        out += '}';
    } else if (column == type_id::structure) {
        out += '{';
        for (const member_node& each : member.children) print_entry(each.column.name, each, at + each.offset);
        out += '}';
    } else if (column == type_id::list) {
        out += '[';
        for_each_item(member, at, [&](const char* item) {
            if (out.back() != '[') out += ',';
            print_as_json(member.content(), item, out);
        });
        out += ']';
    } else if (is_text(column)) {
        std::string scratch;
        const std::string_view text = stored_text(member, at, scratch);
        out += column == type_id::json ? std::string{text} : as_json(text);
    } else if (column == type_id::boolean) {
        out += load_member<bool>(at) ? "true" : "false";
    } else {
        out += as_json(member.column.type, stored_value(member, at).bytes);
    }
}

void gather_text(const member_node& member, const char* at, column_builder& column) {
    std::string scratch;
    if (member.kind() == member_kind::map) print_as_json(member, at, scratch);
    const std::string_view text = member.kind() == member_kind::map ? scratch : stored_text(member, at, scratch);
    if (member.column.type.id == type_id::string) return column.add_text(text);
    column.end_text(copy_compact_json(text, column.text_room(text.size())));
}

void gather_value(const member_node& member, const char* at, column_builder& column) {
    switch (member.kind()) {
    case member_kind::boolean: return column.add_bool(load_member<bool>(at));
    case member_kind::integer: return column.add(load_integer(*member.type, at));
    case member_kind::real:
        return member.type->size == sizeof(float) ? column.add(load_member<float>(at))
                                                  : column.add(load_member<double>(at));
    case member_kind::optional: {
        const char* const content = content_of(member, at);
        return content != nullptr ? gather_value(member.content(), content, column) : column.add_nulls(1);
    }
    case member_kind::structure:
        for (column_builder& each : column.children()) each.pad_to(column.size());
        column.add_struct();
        return gather_members(member.children, at, column.children());
    case member_kind::bool_vector:
    case member_kind::vector:
    case member_kind::array:
        for_each_item(member, at,
                      [&](const char* item) { gather_value(member.content(), item, column.children()[0]); });
        return column.end_list();
    default:
        return is_text(member.column.type.id) ? gather_text(member, at, column)
                                              : column.add_bytes(stored_value(member, at).bytes);
    }
}

constexpr std::size_t usual_value_bytes = 8;

bool has_variable_size(const member_node& member) noexcept {
    const type_id column = member.column.type.id;
    return (is_text(column) && member.kind() != member_kind::enumeration) ||
           (column == type_id::list && member.kind() != member_kind::array) ||
           std::ranges::any_of(member.children, has_variable_size);
}

std::size_t measure_value(const member_node& member, const char* at) {
    std::size_t bytes = usual_value_bytes;
    switch (member.kind()) {
    case member_kind::string: return bytes + reinterpret_cast<const std::string*>(at)->size();
    case member_kind::path: return bytes + reinterpret_cast<const std::filesystem::path*>(at)->native().size();
    case member_kind::custom: return bytes + std::max<std::size_t>(member.type->size, 32); // Only printing would tell.
    case member_kind::optional:
        return content_of(member, at) != nullptr ? measure_value(member.content(), content_of(member, at)) : bytes;
    case member_kind::structure:
        for (const member_node& each : member.children) bytes += measure_value(each, at + each.offset);
        return bytes;
    case member_kind::map:
        for (const auto& [key, value] : entries_of(member, at))
            bytes += key.size() + measure_value(member.content(), static_cast<const char*>(value));
        return bytes;
    case member_kind::bool_vector:
    case member_kind::vector:
    case member_kind::array:
        for_each_item(member, at, [&](const char* item) { bytes += measure_value(member.content(), item); });
        return bytes;
    default: return bytes;
    }
}

} // namespace

void gather_members(std::span<const member_node> members, const char* owner, std::span<column_builder> columns) {
    for (std::size_t index = 0; index < members.size(); ++index) {
        const member_node& member = members[index];
        under_key(member.column.name, [&] { gather_value(member, owner + member.offset, columns[index]); });
    }
}

row_measure::row_measure(std::span<const member_node> members) {
    for (const member_node& member : members) {
        if (has_variable_size(member)) {
            variable_members_.push_back(&member);
        } else {
            fixed_bytes_ += std::max(usual_value_bytes, member.type->size);
        }
    }
}

std::size_t row_measure::operator()(const char* row) const {
    std::size_t bytes = fixed_bytes_;
    for (const member_node* member : variable_members_) bytes += measure_value(*member, row + member->offset);
    return bytes;
}

} // namespace millrace::detail
