#pragma once

#include <millrace/parse/table/column.hpp>

#include <optional>
#include <string>
#include <tuple>
#include <vector>

namespace millrace {
namespace detail {

template <class Member>
inline constexpr bool is_optional_member = false;
template <class T>
inline constexpr bool is_optional_member<std::optional<T>> = true;

template <class Member>
inline constexpr bool is_list_member = false;
template <class T>
inline constexpr bool is_list_member<std::vector<T>> = true;

/// What is inside all the optionals and vectors.
template <class Member>
struct cell_of {
    using type = Member;
};
template <class T>
struct cell_of<std::optional<T>> : cell_of<T> {};
template <class T>
struct cell_of<std::vector<T>> : cell_of<T> {};

template <class T>
concept owning_cell = fixed_width_value<T> || std::same_as<T, bool> || std::same_as<T, std::string> ||
                      std::same_as<T, long long> || std::same_as<T, unsigned long long>;

/// The cell_value that a column holds for such a cell.
template <class T>
using stored_cell = std::conditional_t<std::same_as<T, long long>, std::int64_t,
                                       std::conditional_t<std::same_as<T, unsigned long long>, std::uint64_t, T>>;

} // namespace detail

/// A cell's value that owns its bytes, inside any std::optionals and std::vectors. A std::string_view would dangle.
template <class Member>
concept row_member = detail::owning_cell<typename detail::cell_of<Member>::type>;

/// A struct, inside any std::optionals and std::vectors, whose members the column_members `Nested` are.
template <class Member, class... Nested>
concept nested_row_member = sizeof...(Nested) > 0 &&
                            std::default_initializable<typename detail::cell_of<Member>::type> &&
                            (std::derived_from<typename detail::cell_of<Member>::type, typename Nested::row_type> &&
                             ...);

/// Which column goes with which member: `mr::column_member{"fare", &trip::fare}`. A struct, or a vector of them,
/// is followed by its own members: `mr::column_member{"user", &event::user, mr::column_member{"id", &user::id}}`.
template <class Row, class Member, class... Nested>
    requires(row_member<Member> && sizeof...(Nested) == 0) || nested_row_member<Member, Nested...>
struct column_member {
    using row_type = Row;
    using member_type = Member;

    column_member(std::string column_name, Member Row::* target, Nested... members) noexcept
        : name{std::move(column_name)}, member{target}, nested{std::move(members)...} {}

    std::string name;
    Member Row::* member;
    std::tuple<Nested...> nested;
};

namespace detail {

template <class Bound>
field field_for_member(const Bound& bound, const schema& given);

/// The field for a value of type T. `given` is the user's field of that name, if any: it has what C++ types
/// do not say, which is a decimal's digits, a timestamp's zone, and whether text is JSON or a category.
template <class T, class... Nested>
field field_for(std::string name, const field* given, const std::tuple<Nested...>& nested) {
    if constexpr (is_optional_member<T>) {
        return field_for<typename T::value_type>(std::move(name), given, nested);
    } else if constexpr (is_list_member<T>) {
        const bool is_list = given != nullptr && given->type.id == type_id::list && !given->children.empty();
        std::vector<field> items{
            field_for<typename T::value_type>("item", is_list ? given->children.data() : nullptr, nested)};
        return {std::move(name), type_id::list, std::move(items)};
    } else if constexpr (sizeof...(Nested) != 0) {
        const schema known{given != nullptr ? given->children : std::vector<field>{}};
        std::vector<field> members;
        std::apply([&](const auto&... each) { (members.push_back(field_for_member(each, known)), ...); }, nested);
        return {std::move(name), type_id::structure, std::move(members)};
    } else {
        constexpr data_type type = data_type_of<T>();
        const bool refines = given != nullptr && reads_as(given->type, type) &&
                             (given->type.id == type.id || type.id == type_id::string);
        if (!refines && type.id == type_id::decimal)
            throw usage_error{"the member for \"" + name +
                              "\" is a decimal; give its precision and scale in the schema"};
        return {std::move(name), refines ? given->type : type};
    }
}

template <class Bound>
field field_for_member(const Bound& bound, const schema& given) {
    const std::optional<std::size_t> at = given.find(bound.name);
    return field_for<typename Bound::member_type>(bound.name, at ? &given[*at] : nullptr, bound.nested);
}

template <class Bound, class Row>
inline constexpr bool binds_member_of = false;
template <class Row, class Base, class Member, class... Nested>
inline constexpr bool binds_member_of<column_member<Base, Member, Nested...>, Row> = std::derived_from<Row, Base>;

} // namespace detail

/// A column_member of Row or of one of its bases.
template <class Bound, class Row>
concept member_of_row = detail::binds_member_of<Bound, Row>;

} // namespace millrace
