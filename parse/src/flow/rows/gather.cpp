#include "flow/rows/gather.hpp"

#include "flow/rows/member_contents.hpp"
#include "flow/rows/member_integers.hpp"
#include "flow/rows/stored_values.hpp"
#include "formats/encoder_values.hpp"
#include "text/json_text.hpp"
#include "text/messages.hpp"
#include "text/utf8.hpp"

namespace millrace::detail {
namespace {

/// A map has no column of its own for its values, so the map and all that it holds are printed here as JSON.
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
    } else if (member.kind() == member_kind::bool_vector) {
        out += '[';
        for (const bool item : bools_at(at)) out.append(out.back() == '[' ? "" : ",").append(item ? "true" : "false");
        out += ']';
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

bool is_ascii_text(std::string_view text) noexcept {
    std::uint64_t all_bits = 0;
    for (; text.size() >= sizeof all_bits; text.remove_prefix(sizeof all_bits))
        all_bits |= load_member<std::uint64_t>(text.data());
    for (const char byte : text) all_bits |= static_cast<unsigned char>(byte);
    return (all_bits & 0x8080'8080'8080'8080) == 0;
}

[[gnu::noinline]] void gather_text(const member_node& member, const char* at, column_builder& column) {
    std::string scratch;
    if (member.kind() == member_kind::map) print_as_json(member, at, scratch);
    const std::string_view text = member.kind() == member_kind::map ? scratch : stored_text(member, at, scratch);
    if (member.column.type.id == type_id::string) return column.add_text(text);
    column.end_text(copy_compact_json(text, column.text_room(text.size())));
}

void gather_other(const member_node& member, const char* at, column_builder& column);

/// The most common kinds of member are handled inline, without a call.
[[gnu::always_inline]] inline void gather_value(const member_node& member, const char* at, column_builder& column) {
    const member_kind kind = member.kind();
    if (kind == member_kind::integer) return column.add(load_integer(*member.type, at));
    if (kind == member_kind::real && member.type->size == sizeof(double)) return column.add(load_member<double>(at));
    if (kind == member_kind::string && member.column.type.id == type_id::string) {
        const std::string& text = *reinterpret_cast<const std::string*>(at);
        if (is_ascii_text(text)) return column.add_text(text);
    }
    gather_other(member, at, column);
}

void gather_other(const member_node& member, const char* at, column_builder& column) {
    switch (member.kind()) {
    case member_kind::optional: {
        const char* const content = content_of(member, at);
        return content != nullptr ? gather_value(member.content(), content, column) : column.add_nulls(1);
    }
    case member_kind::structure:
        for (column_builder& each : column.children()) each.pad_to(column.size());
        column.add_struct();
        return gather_members(member.children, at, column.children());
    case member_kind::bool_vector:
        for (const bool item : bools_at(at)) column.children().front().add_bool(item);
        return column.end_list();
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

} // namespace

void gather_members(std::span<const member_node> members, const char* owner, std::span<column_builder> columns) {
    for (std::size_t index = 0; index < members.size(); ++index) {
        const member_node& member = members[index];
        under_key(member.column.name, [&] { gather_value(member, owner + member.offset, columns[index]); });
    }
}

} // namespace millrace::detail
