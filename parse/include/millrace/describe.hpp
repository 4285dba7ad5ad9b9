#pragma once

// With this header, a struct or an enum that Boost.Describe describes needs no column_members: each public member,
// inherited ones too, has the column of its own name, and an enumerator is read and written as its name.
// Include it in every source file that reads or writes a described type.

#include <millrace/parse/read/read_rows.hpp>
#include <millrace/parse/write/write_rows.hpp>

#include <boost/describe.hpp>

namespace millrace::detail {

/// This is a separate template so that the compiler's error message names `Pointer`, and with it the member.
template <auto Pointer, class Row, class Member>
member_list described_member(const char* name, Member Row::* member) {
    constexpr bool is_supported = row_member<Member>;
    static_assert(is_supported, MILLRACE_REFUSED_MEMBER);
    return {name, offset_of(member), member_type_of<Member>, {}};
}

template <class Row, class Base, class Member>
Member Row::* as_member_of(Member Base::* member) noexcept {
    return member;
}

template <class Row, class Members>
struct described_members;

template <class Row, template <class...> class List, class... Member>
struct described_members<Row, List<Member...>> {
    static member_list members() {
        member_list all;
        (all.add(described_member<Member::pointer>(Member::name, as_member_of<Row>(Member::pointer)), 0), ...);
        return all;
    }
};

template <class Enumerators>
struct described_enumerators;

template <template <class...> class List, class... Enumerator>
struct described_enumerators<List<Enumerator...>> {
    static constexpr std::array<enumerator, sizeof...(Enumerator)> enumerators{
        enumerator{Enumerator::name, static_cast<std::uint64_t>(Enumerator::value)}...};
};

template <class T>
    requires std::is_class_v<T> && boost::describe::has_describe_members<T>::value
struct description<T>
    : described_members<
          T, boost::describe::describe_members<T, boost::describe::mod_public | boost::describe::mod_inherited>> {};

template <class T>
    requires std::is_enum_v<T> && boost::describe::has_describe_enumerators<T>::value
struct description<T> : described_enumerators<boost::describe::describe_enumerators<T>> {};

} // namespace millrace::detail
