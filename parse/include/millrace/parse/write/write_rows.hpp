#pragma once

#include <millrace/parse/table/column_member.hpp>
#include <millrace/parse/write/write_table.hpp>
#include <millrace/runtime/moved.hpp>

#include <ranges>

namespace millrace {

/// A range of structs, or moved(range), with their column_members. Described structs need none.
template <class Rows, class... Bound>
concept bound_rows = std::ranges::input_range<detail::argument_t<Rows>> &&
                     (member_of_row<Bound, std::ranges::range_value_t<detail::argument_t<Rows>>> && ...);

namespace detail {

/// Goes through a range of the user's structs, for the library, which does not know their type.
class MILLRACE_API row_cursor {
public:
    virtual ~row_cursor() = default;

    /// The next row, or null at the end.
    virtual const void* next() = 0;
    /// Whether a row stays where it is after the next call of next(), so that a worker can read it later.
    [[nodiscard]] virtual bool keeps_rows() const noexcept = 0;
};

/// `Rows` is a reference if the range is the caller's.
template <class Rows>
class typed_row_cursor final : public row_cursor {
public:
    explicit typed_row_cursor(Rows&& rows) : rows_{std::forward<Rows>(rows)} {}

    const void* next() override {
        if (at_) {
            ++*at_;
        } else {
            at_.emplace(std::ranges::begin(rows_));
        }
        if (*at_ == std::ranges::end(rows_)) return nullptr;
        if constexpr (gives_references) {
            return std::addressof(**at_);
        } else {
            return std::addressof(made_.emplace(**at_));
        }
    }
    [[nodiscard]] bool keeps_rows() const noexcept override {
        return gives_references && std::ranges::forward_range<Rows>;
    }

private:
    using row = std::ranges::range_value_t<Rows>;
    static constexpr bool gives_references =
        std::same_as<const std::remove_reference_t<std::ranges::range_reference_t<Rows>>, const row> &&
        std::is_lvalue_reference_v<std::ranges::range_reference_t<Rows>>;

    Rows rows_;
    std::optional<std::ranges::iterator_t<Rows>> at_;
    std::optional<std::conditional_t<gives_references, bool, row>> made_;
};

/// A temporary view that can be copied and has a destructor holds a lambda with captures. That lambda was a temporary
/// too, which g++ 12 miscompiles in a co_await.
template <class Rows>
concept hazardous_view = miscompiles_await_temporaries && std::ranges::view<Rows> && std::copyable<Rows> &&
                         !std::is_trivially_destructible_v<Rows>;

template <class Rows>
std::unique_ptr<row_cursor> cursor_for(Rows&& rows) {
    if constexpr (std::is_lvalue_reference_v<Rows> && std::ranges::range<Rows>) {
        return std::unique_ptr<row_cursor>{new typed_row_cursor<Rows>{rows}};
    } else {
        static_assert(!hazardous_view<Rows>, "g++ 12 corrupts memory when a co_await expression holds a temporary "
                                             "lambda that owns something: name it first, or name the view");
        return std::unique_ptr<row_cursor>{new typed_row_cursor<argument_t<Rows>>{accept(std::forward<Rows>(rows))}};
    }
}

MILLRACE_API task<void> write_all_rows(sink to, std::unique_ptr<row_cursor> rows, write_options options, schema types,
                                       member_list members);

} // namespace detail

/// The reverse of read_rows: each member is a column, and in JSON a name such as "user.id" is written nested. `types`
/// supplies, by column name, what a C++ type does not say: a decimal's digits, a timestamp without a zone, and which
/// text is JSON.
///
/// Lifetime: a named range must outlive the await, and a temporary range is kept by the task.
/// Throws:   usage_error, with the row and the member, for a value that cannot be written, such as a string that is
///           not UTF-8. Otherwise as write_batches.
template <class Rows, class... Bound>
    requires bound_rows<Rows, Bound...>
task<void> write_rows(sink to, Rows&& rows, write_options options, schema types, const Bound&... members) {
    return detail::write_all_rows(
        std::move(to), detail::cursor_for(std::forward<Rows>(rows)), std::move(options), std::move(types),
        detail::list_members<std::ranges::range_value_t<detail::argument_t<Rows>>>(members...));
}

template <class Rows, class... Bound>
    requires bound_rows<Rows, Bound...>
task<void> write_rows(sink to, Rows&& rows, write_options options, const Bound&... members) {
    return write_rows(std::move(to), std::forward<Rows>(rows), std::move(options), schema{}, members...);
}

template <class Rows, class... Bound>
    requires bound_rows<Rows, Bound...>
task<void> write_rows(sink to, Rows&& rows, const Bound&... members) {
    return write_rows(std::move(to), std::forward<Rows>(rows), write_options{}, schema{}, members...);
}

/// This overload takes the options first, as read_rows does.
template <class Rows, class... Bound>
    requires bound_rows<Rows, Bound...>
task<void> write_rows(sink to, write_options options, Rows&& rows, const Bound&... members) {
    return write_rows(std::move(to), std::forward<Rows>(rows), std::move(options), schema{}, members...);
}

} // namespace millrace
