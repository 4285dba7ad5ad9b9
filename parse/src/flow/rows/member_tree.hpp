#pragma once

#include <millrace/parse/detail/member_type.hpp>
#include <millrace/parse/table/schema.hpp>

namespace millrace::detail {

/// Describes a member, or the content of a container, with the column that holds its values.
struct member_node {
    const member_type* type;
    std::ptrdiff_t offset; ///< The offset within the member's struct, or zero for the content of a container.
    field column;
    std::vector<member_node> children; ///< A struct's members, or a container's one content.

    [[nodiscard]] member_kind kind() const noexcept { return type->kind; }
    [[nodiscard]] const member_node& content() const noexcept { return children.front(); }
};

enum class row_direction : std::uint8_t { reading, writing };

/// Gives each member its column. `given` supplies what C++ types do not say. Throws usage_error.
std::vector<member_node> make_member_tree(std::span<const member_binding> members, const schema& given,
                                          row_direction direction);

/// Puts "user.id" and "user.name" into one struct, "user", since a JSON reader takes those names for paths.
std::vector<member_node> nest_dotted_members(std::vector<member_node> members);

std::vector<field> columns_of(std::span<const member_node> members);

/// Returns how many of a column's units make one tick of a time point.
std::int64_t units_in_tick(const member_node& time_point) noexcept;

} // namespace millrace::detail
