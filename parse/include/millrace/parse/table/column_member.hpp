#pragma once

#include <millrace/parse/detail/member_types.hpp>

namespace millrace {

/// A type that a member can have without needing a list of its own members. docs/structs.md lists these types.
template <class Member>
concept row_member = detail::kind_of_member<detail::innermost_t<Member>>() != detail::member_kind::refused;

/// The members of a struct, each with the name of its column. members() makes one.
template <class Row>
class row_shape {
public:
    using row_type = Row;

    explicit row_shape(detail::member_list list) noexcept : list_{std::move(list)} {}

    [[nodiscard]] const detail::member_list& list() const noexcept { return list_; }

private:
    detail::member_list list_;
};

/// A column_member or a row_shape, of Row or of one of its bases.
template <class Bound, class Row>
concept member_of_row =
    std::derived_from<Bound, row_shape<typename Bound::row_type>> && std::derived_from<Row, typename Bound::row_type>;

/// A struct, possibly inside containers, whose members are described by `Nested`.
template <class Member, class... Nested>
concept nested_row_member = sizeof...(Nested) > 0 && std::default_initializable<detail::innermost_t<Member>> &&
                            (member_of_row<Nested, detail::innermost_t<Member>> && ...);

namespace detail {

/// Lists the given members or, if none are given, the members that Boost.Describe knows.
template <class Row, class... Bound>
member_list list_members(const Bound&... bound) {
    if constexpr (sizeof...(Bound) != 0) {
        member_list all;
        (all.add(bound.list(), offset_of_base<Row, typename Bound::row_type>()), ...);
        return all;
    } else {
        static_assert(described_struct<Row>, "list this struct's column_members, or describe it with Boost.Describe "
                                             "and include <millrace/describe.hpp>");
        if constexpr (described_struct<Row>) return description<Row>::members();
    }
}

template <class First, class... Others>
struct most_derived {
    using type = First;
};
template <class First, class Second, class... Others>
struct most_derived<First, Second, Others...>
    : most_derived<std::conditional_t<std::derived_from<Second, First>, Second, First>, Others...> {};

/// The struct that members() describes: `Named` if it is given.
template <class Named, class... Bound>
using shaped_row =
    std::conditional_t<std::is_void_v<Named>, typename most_derived<typename Bound::row_type...>::type, Named>;

} // namespace detail

/// Which column goes with which member: `mr::column_member{"fare", &trip::fare}`. A struct, or a container of them,
/// is followed by its own members: `mr::column_member{"user", &event::user, mr::column_member{"id", &user::id}}`.
template <class Row>
class column_member : public row_shape<Row> {
public:
    template <row_member Member>
    column_member(std::string_view name, Member Row::* member)
        : row_shape<Row>{{name, detail::offset_of(member), detail::member_type_of<Member>, {}}} {}

    template <class Member, class... Nested>
        requires nested_row_member<Member, Nested...>
    column_member(std::string_view name, Member Row::* member, const Nested&... nested)
        : row_shape<Row>{{name, detail::offset_of(member), detail::member_type_of<Member>,
                          detail::list_members<detail::innermost_t<Member>>(nested...)}} {}

    // The deprecation makes the compiler quote the caller's line, with the member's name. A static_assert does not.
    template <class Member>
        requires(!row_member<Member>)
    [[deprecated]] column_member(std::string_view /*name*/, Member Row::* /*member*/) : row_shape<Row>{{}} {
        static_assert(sizeof(Member) == 0, MILLRACE_REFUSED_MEMBER);
    }
};

/// Combines several column_members or shapes into one value. Every function that takes column_members takes the result
/// in their place. `Row` needs to be named only if the members come from unrelated bases of `Row`.
template <class Row = void, class... Bound>
    requires(sizeof...(Bound) > 0) && (member_of_row<Bound, detail::shaped_row<Row, Bound...>> && ...)
row_shape<detail::shaped_row<Row, Bound...>> members(const Bound&... bound) {
    using row = detail::shaped_row<Row, Bound...>;
    return row_shape<row>{detail::list_members<row>(bound...)};
}

} // namespace millrace
