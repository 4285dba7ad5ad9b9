#pragma once

#include <millrace/detail/compiler.hpp>

#include <concepts>
#include <type_traits>
#include <utility>

namespace millrace {
namespace detail {

template <class T>
struct moved_from {
    T* named;
};

template <class T>
struct argument_traits {
    using type = T;
};
template <class T>
struct argument_traits<moved_from<T>> {
    using type = T;
};

/// The type that a function stores for an argument deduced as `Argument&&`.
template <class Argument>
using argument_t = typename argument_traits<std::decay_t<Argument>>::type;

/// No trait names a lambda, but a lambda with captures is a class that cannot be assigned.
template <class Argument>
concept hazardous_temporary = miscompiles_await_temporaries && !std::is_lvalue_reference_v<Argument> &&
                              !std::is_trivially_destructible_v<Argument> &&
                              (std::is_aggregate_v<Argument> || !std::is_move_assignable_v<std::remove_cv_t<Argument>>);

/// Every public function that may be called inside a co_await or a co_yield passes an argument of the caller's
/// type through here, as a reference to the object that is meant.
template <class Argument>
decltype(auto) pass_on(Argument&& argument) noexcept {
    static_assert(!hazardous_temporary<Argument>,
                  "g++ 12 corrupts memory when a co_await or co_yield expression holds a temporary lambda or aggregate "
                  "that owns something: name it first, then pass the name or millrace::moved(name)");
    if constexpr (std::same_as<std::decay_t<Argument>, moved_from<argument_t<Argument>>>) {
        return std::move(*argument.named);
    } else {
        return std::forward<Argument>(argument);
    }
}

/// What pass_on() gives. Unlike the call, naming this type refuses nothing.
template <class Argument>
using passed_t =
    std::conditional_t<std::same_as<std::decay_t<Argument>, argument_t<Argument>>, Argument, argument_t<Argument>>;

/// Copies or moves an argument that the function keeps.
template <class Argument>
argument_t<Argument> accept(Argument&& argument) {
    return pass_on(std::forward<Argument>(argument));
}

} // namespace detail

/// Moves a named lambda or aggregate into a Millrace function or a co_yield. With g++ 12, both refuse std::move(name),
/// because they cannot tell it from a temporary, which that compiler miscompiles.
template <std::move_constructible T>
detail::moved_from<T> moved(T& named) noexcept {
    return {&named};
}

} // namespace millrace
