#include "flow/rows/row_measure.hpp"

#include "flow/rows/member_contents.hpp"

#include <filesystem>

namespace millrace::detail {
namespace {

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
    // The size is a guess, since only printing the value would tell.
    case member_kind::custom: return bytes + std::max<std::size_t>(member.type->size, 32);
    case member_kind::optional:
        return content_of(member, at) != nullptr ? measure_value(member.content(), content_of(member, at)) : bytes;
    case member_kind::structure:
        for (const member_node& each : member.children) bytes += measure_value(each, at + each.offset);
        return bytes;
    case member_kind::map:
        for (const auto& [key, value] : entries_of(member, at))
            bytes += key.size() + measure_value(member.content(), static_cast<const char*>(value));
        return bytes;
    case member_kind::bool_vector: return bytes + bools_at(at).size();
    case member_kind::vector:
    case member_kind::array:
        for_each_item(member, at, [&](const char* item) { bytes += measure_value(member.content(), item); });
        return bytes;
    default: return bytes;
    }
}

} // namespace

void row_measure::add(std::span<const member_node> members, std::ptrdiff_t offset) {
    for (const member_node& member : members) {
        fixed_bytes_ += usual_value_bytes;
        if (member.kind() == member_kind::structure) {
            add(member.children, offset + member.offset);
        } else if (member.kind() == member_kind::string) {
            strings_.push_back(offset + member.offset);
        } else if (has_variable_size(member)) {
            others_of_variable_size_.emplace_back(offset + member.offset, &member);
        } else {
            fixed_bytes_ += std::max(member.type->size, usual_value_bytes) - usual_value_bytes;
        }
    }
}

std::size_t row_measure::operator()(const char* row) const {
    std::size_t bytes = fixed_bytes_;
    for (const std::ptrdiff_t offset : strings_) bytes += reinterpret_cast<const std::string*>(row + offset)->size();
    for (const auto& [offset, member] : others_of_variable_size_) bytes += measure_value(*member, row + offset);
    return bytes;
}

} // namespace millrace::detail
