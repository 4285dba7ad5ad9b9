#pragma once

#include <millrace/export.hpp>

#include <bit>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// These types describe a struct as data. Templates only make these descriptions, and the library fills and writes
// structs by following them, so that a program compiles very little for each of its structs.
namespace millrace::detail {

class member_list;

enum class member_kind : std::uint8_t {
    refused,
    boolean,
    integer, ///< This also covers a duration's count, and an enum whose names are not known.
    real,
    decimal,
    string,
    path,
    time_point,
    calendar_day, ///< The member is a std::chrono::year_month_day.
    time_of_day,
    enumeration,
    custom, ///< The member's type has cell_traits.
    optional,
    bool_vector,
    vector,
    array,
    map,
    structure,
};

struct enumerator {
    std::string_view name;
    std::uint64_t value; ///< A negative value is sign-extended.
};

struct item_range {
    const void* first;
    std::size_t count;
};

struct map_entry {
    std::string_view key;
    const void* value;
};

/// Holds what the library knows of one C++ type. Each kind uses only the members whose comments name that kind.
struct member_type {
    member_kind kind = member_kind::refused;
    std::size_t size = 0;
    bool is_signed = false;            ///< Applies to an integer, an enumeration or a time point's count.
    std::int64_t tick_nanoseconds = 0; ///< Applies to a time point.
    std::size_t length = 0;            ///< Applies to an array.
    std::span<const enumerator> enumerators{};
    const member_type* inner = nullptr; ///< The type that an optional, a vector, an array or a map holds.

    /// Empties an optional, a vector or a map.
    void (*clear)(void* holder) = nullptr;
    /// Gives a vector `count` new items or an optional a value, and returns the address of the first item or of the
    /// value.
    void* (*open)(void* holder, std::size_t count) = nullptr;
    item_range (*items)(const void* holder) = nullptr;

    /// Returns the address of the new value, or null if the map has that key already.
    void* (*insert)(void* map, std::string_view key) = nullptr;
    void (*list_entries)(const void* map, std::vector<map_entry>& entries) = nullptr;

    bool (*parse)(std::string_view text, void* value) = nullptr;
    std::string (*print)(const void* value) = nullptr;

    /// Lists the members of a struct that Boost.Describe describes.
    member_list (*members)() = nullptr;
};

/// Describes one member of a struct, with the name of its column.
struct member_binding {
    std::string name;
    std::ptrdiff_t offset = 0;
    const member_type* type = nullptr;
    std::vector<member_binding> nested; ///< The members of the struct inside all its containers, if they were listed.
};

/// Lists the members of one struct.
class MILLRACE_API member_list {
public:
    member_list() noexcept;
    member_list(std::string_view name, std::ptrdiff_t offset, const member_type& type, member_list nested);
    member_list(const member_list& other);
    member_list(member_list&& other) noexcept;
    member_list& operator=(const member_list& other);
    member_list& operator=(member_list&& other) noexcept;
    ~member_list();

    /// Adds the members of the struct itself, or of a base that starts `base_offset` bytes into it.
    void add(const member_list& more, std::ptrdiff_t base_offset);

    [[nodiscard]] const std::vector<member_binding>& bindings() const noexcept { return bindings_; }

private:
    std::vector<member_binding> bindings_;
};

/// Every supported compiler follows the Itanium ABI, in which a pointer to a data member is the member's offset.
template <class Row, class Member>
std::ptrdiff_t offset_of(Member Row::* member) noexcept {
    return std::bit_cast<std::ptrdiff_t>(member);
}

/// Returns where `Base` starts within `Row`.
template <class Row, class Base>
std::ptrdiff_t offset_of_base() noexcept {
    return offset_of<Row, char>(std::bit_cast<char Base::*>(std::ptrdiff_t{0}));
}

} // namespace millrace::detail
