#pragma once

#include <millrace/parse/detail/member_type.hpp>
#include <millrace/parse/table/cell_traits.hpp>
#include <millrace/parse/table/schema.hpp>

#include <array>
#include <filesystem>

#define MILLRACE_REFUSED_MEMBER                                                                                        \
    "Millrace cannot read or write this member. It takes bool, integers, float, double, enums, decimal, std::string, " \
    "path, sys_days, sys_time, year_month_day, durations, structs whose members are listed or described, and "         \
    "std::optional, std::vector, std::array and maps with string keys of those. For any other type, specialise "       \
    "millrace::cell_traits."

// This header makes the member_type of each C++ type.
namespace millrace::detail {

/// <millrace/describe.hpp> specialises this with `enumerators` or `members`.
template <class T>
struct description {};

template <class T>
concept described_enum = requires { description<T>::enumerators; };
template <class T>
concept described_struct = requires { description<T>::members(); };

template <class T>
concept member_integer =
    std::integral<T> && sizeof(T) <= sizeof(std::int64_t) && !std::same_as<T, bool> && !std::same_as<T, char> &&
    !std::same_as<T, wchar_t> && !std::same_as<T, char8_t> && !std::same_as<T, char16_t> && !std::same_as<T, char32_t>;

/// Matches a map with string keys whose values stay in place while other values are added.
template <class T>
concept string_keyed_map = std::same_as<typename T::key_type, std::string> && requires(T map, std::string key) {
    typename T::node_type;
    map.try_emplace(key);
};

/// `content` is what a container holds, and `innermost` what is inside all of the containers.
template <class T>
struct container_traits {
    static constexpr member_kind kind = member_kind::refused;
    using innermost = T;
};
template <member_kind Kind, class T>
struct container_of {
    static constexpr member_kind kind = Kind;
    using content = T;
    using innermost = typename container_traits<T>::innermost;
};
template <class T>
    requires(!has_cell_traits<std::optional<T>>)
struct container_traits<std::optional<T>> : container_of<member_kind::optional, T> {};
template <class T>
    requires(!has_cell_traits<std::vector<T>>)
struct container_traits<std::vector<T>> : container_of<member_kind::vector, T> {};
template <class T, std::size_t Length>
    requires(!has_cell_traits<std::array<T, Length>>)
struct container_traits<std::array<T, Length>> : container_of<member_kind::array, T> {};
template <string_keyed_map T>
    requires(!has_cell_traits<T>)
struct container_traits<T> : container_of<member_kind::map, typename T::mapped_type> {};

template <class T>
using innermost_t = typename container_traits<T>::innermost;

template <class T>
inline constexpr bool is_duration = false;
template <class Count, class Period>
inline constexpr bool is_duration<std::chrono::duration<Count, Period>> = true;

/// Matches a std::chrono::sys_time that counts whole nanoseconds, or multiples of them.
template <class T>
concept system_time = std::same_as<T, std::chrono::sys_time<typename T::duration>> && member_integer<typename T::rep> &&
                      std::ratio_divide<typename T::period, std::nano>::den == 1;

template <class T>
constexpr member_kind kind_of_member() {
    using enum member_kind;
    if constexpr (has_cell_traits<T>) return custom;
    if constexpr (std::same_as<T, bool>) return boolean;
    if constexpr (std::same_as<T, float> || std::same_as<T, double>) return real;
    if constexpr (described_enum<T>) return enumeration;
    if constexpr (member_integer<T> || std::is_enum_v<T>) return integer;
    if constexpr (std::same_as<T, std::string>) return string;
    if constexpr (std::same_as<T, millrace::decimal>) return decimal;
    if constexpr (std::same_as<T, std::filesystem::path>) return path;
    if constexpr (std::same_as<T, std::chrono::year_month_day>) return calendar_day;
    if constexpr (std::same_as<T, millrace::time_of_day>) return time_of_day;
    if constexpr (system_time<T>) return time_point;
    if constexpr (is_duration<T>) return kind_of_member<typename T::rep>();
    if constexpr (std::same_as<T, std::vector<bool>>) return bool_vector;
    if constexpr (container_traits<T>::kind != refused) return container_traits<T>::kind;
    return described_struct<T> ? structure : refused;
}

template <class T>
constexpr bool has_sign() {
    if constexpr (std::is_enum_v<T>) return std::is_signed_v<std::underlying_type_t<T>>;
    if constexpr (is_duration<T> || system_time<T>) return std::is_signed_v<typename T::rep>;
    return std::is_signed_v<T>;
}

/// `Holder` is T, or a std::optional of T, so that an optional T needs no default constructor.
template <class T, class Holder>
constexpr member_type make_custom_type() {
    member_type type{member_kind::custom, sizeof(Holder)};
    if constexpr (parsed_by_traits<T>) {
        type.parse = [](std::string_view text, void* value) {
            std::optional<T> parsed = cell_traits<T>::parse(text);
            if (parsed) *static_cast<Holder*>(value) = std::move(*parsed);
            return parsed.has_value();
        };
    }
    if constexpr (printed_by_traits<T>)
        type.print = [](const void* value) {
            return std::string(cell_traits<T>::print(*static_cast<const T*>(value)));
        };
    return type;
}

template <class T>
inline constexpr member_type custom_type_in_optional = make_custom_type<T, std::optional<T>>();

template <class T>
constexpr member_type make_member_type();

/// A class that is none of the other kinds is a struct, whose members a column_member must list.
template <class T>
inline constexpr member_type member_type_of = make_member_type<T>();

template <class T>
constexpr void add_optional_functions(member_type& type) {
    using content = typename T::value_type;
    type.clear = [](void* holder) { static_cast<T*>(holder)->reset(); };
    type.items = [](const void* holder) {
        const T& value = *static_cast<const T*>(holder);
        return value ? item_range{std::addressof(*value), 1} : item_range{nullptr, 0};
    };
    if constexpr (has_cell_traits<content>) {
        type.inner = &custom_type_in_optional<content>;
        type.open = [](void* holder, std::size_t /*count*/) { return holder; };
    } else {
        type.open = [](void* holder, std::size_t /*count*/) -> void* {
            T& value = *static_cast<T*>(holder);
            if (!value) value.emplace();
            return std::addressof(*value);
        };
    }
}

template <class T>
constexpr void add_vector_functions(member_type& type) {
    type.clear = [](void* holder) { static_cast<T*>(holder)->clear(); };
    type.items = [](const void* holder) {
        return item_range{static_cast<const T*>(holder)->data(), static_cast<const T*>(holder)->size()};
    };
    type.open = [](void* holder, std::size_t count) -> void* { return (*static_cast<T*>(holder) = T(count)).data(); };
}

template <class T>
constexpr void add_map_functions(member_type& type) {
    type.clear = [](void* map) { static_cast<T*>(map)->clear(); };
    type.insert = [](void* map, std::string_view key) -> void* {
        const auto [entry, is_new] = static_cast<T*>(map)->try_emplace(std::string{key});
        return is_new ? std::addressof(entry->second) : nullptr;
    };
    type.list_entries = [](const void* map, std::vector<map_entry>& entries) {
        for (const auto& [key, value] : *static_cast<const T*>(map)) entries.push_back({key, std::addressof(value)});
    };
}

template <class T>
constexpr member_type make_member_type() {
    constexpr member_kind kind = kind_of_member<T>();
    member_type type{kind == member_kind::refused ? member_kind::structure : kind, sizeof(T), has_sign<T>()};
    if constexpr (kind == member_kind::custom) type = make_custom_type<T, T>();
    if constexpr (kind == member_kind::enumeration) type.enumerators = description<T>::enumerators;
    if constexpr (kind == member_kind::structure) type.members = description<T>::members;
    if constexpr (kind == member_kind::time_point)
        type.tick_nanoseconds = std::ratio_divide<typename T::period, std::nano>::num;
    if constexpr (container_traits<T>::kind != member_kind::refused)
        type.inner = &member_type_of<typename container_traits<T>::content>;
    if constexpr (kind == member_kind::optional) add_optional_functions<T>(type);
    if constexpr (kind == member_kind::vector) add_vector_functions<T>(type);
    if constexpr (kind == member_kind::array) type.length = std::tuple_size_v<T>;
    if constexpr (kind == member_kind::map) add_map_functions<T>(type);
    return type;
}

} // namespace millrace::detail
