#pragma once

#include <millrace/parse/table/batch_builder.hpp>
#include <millrace/parse/write/write_table.hpp>

#include <ranges>

namespace millrace {

/// A range of structs, with one or more column_members for them.
template <class Rows, class... Bound>
concept bound_rows = std::ranges::input_range<Rows> && std::ranges::viewable_range<Rows> && sizeof...(Bound) > 0 &&
                     (member_of_row<Bound, std::ranges::range_value_t<Rows>> && ...);

namespace detail {

template <std::ranges::view Rows, class... Bound>
async_generator<batch> batches_of_rows(Rows rows, schema types, Bound... bound) {
    constexpr std::size_t batch_bytes = std::size_t{1} << 17U;
    std::vector<field> fields;
    (fields.push_back(field_for_member(bound, types)), ...);
    batch_builder builder{schema{std::move(fields)}};
    for (const std::ranges::range_value_t<Rows>& row : rows) {
        (builder.add(row, bound), ...);
        if (builder.byte_count() >= batch_bytes) co_yield builder.finish();
    }
    co_yield builder.finish();
}

} // namespace detail

/// The reverse of read_rows: each member is a column. `types` has what a C++ type does not say, by name: a
/// decimal's digits, a timestamp's zone, and which text is JSON.
///
/// Lifetime: a named range must outlive the await, and a temporary one is kept. Otherwise as write_batches.
template <class Rows, class... Bound>
    requires bound_rows<Rows, Bound...>
task<void> write_rows(sink to, Rows&& rows, write_options options, schema types, Bound... members) {
    return write_batches(
        std::move(to),
        detail::batches_of_rows(std::views::all(std::forward<Rows>(rows)), std::move(types), std::move(members)...),
        std::move(options));
}

template <class Rows, class... Bound>
    requires bound_rows<Rows, Bound...>
task<void> write_rows(sink to, Rows&& rows, write_options options, Bound... members) {
    return write_rows(std::move(to), std::forward<Rows>(rows), std::move(options), schema{}, std::move(members)...);
}

template <class Rows, class... Bound>
    requires bound_rows<Rows, Bound...>
task<void> write_rows(sink to, Rows&& rows, Bound... members) {
    return write_rows(std::move(to), std::forward<Rows>(rows), write_options{}, schema{}, std::move(members)...);
}

/// With the options first, where read_rows has them.
template <class Rows, class... Bound>
    requires bound_rows<Rows, Bound...>
task<void> write_rows(sink to, write_options options, Rows&& rows, Bound... members) {
    return write_rows(std::move(to), std::forward<Rows>(rows), std::move(options), schema{}, std::move(members)...);
}

} // namespace millrace
