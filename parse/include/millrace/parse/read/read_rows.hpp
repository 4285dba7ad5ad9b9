#pragma once

#include <millrace/parse/detail/row_vector.hpp>
#include <millrace/parse/read/read_table.hpp>
#include <millrace/parse/table/column_member.hpp>

namespace millrace {

/// Holds consecutive rows as the user's structs.
template <class Row>
struct row_batch {
    row_batch() {} // NOLINT(modernize-use-equals-default): no aggregate, for g++ 12

    std::vector<Row> rows;
    std::vector<reject> rejects; ///< What was left out or made null among these rows, in file order.
    millrace::position position; ///< Where the read stands after these rows.
};

/// Rows can be read into such a struct with the column_members `Bound`. A described struct needs no column_members.
template <class Row, class... Bound>
concept readable_row =
    std::default_initializable<Row> && std::move_constructible<Row> && (member_of_row<Bound, Row> && ...);

namespace detail {

/// Returns options with which a reader's batches hold vectors like `kind` in place of columns.
MILLRACE_API table_options options_for_rows(table_options options, const member_list& members, const row_vector& kind);

/// Returns the structs of a batch that was read with options_for_rows(), or null if the batch has none.
MILLRACE_API row_vector* structs_of(const batch& rows);

/// Reads all the rows into `all`, which must be empty.
MILLRACE_API task<void> read_all_rows(source from, table_options options, member_list members, row_vector& all);

template <class Row>
task<std::vector<Row>> rows_task(source from, table_options options, member_list members) {
    typed_row_vector<Row> all;
    co_await read_all_rows(std::move(from), std::move(options), std::move(members), all);
    co_return std::move(all.rows);
}

template <class Row>
row_batch<Row> take_rows(const batch& made) {
    row_batch<Row> taken;
    if (auto* const structs = static_cast<typed_row_vector<Row>*>(structs_of(made)))
        taken.rows = std::move(structs->rows);
    taken.rejects.assign(made.rejects().begin(), made.rejects().end());
    taken.position = made.position();
    return taken;
}

template <class Row>
async_generator<row_batch<Row>> row_batches(source from, table_options options, member_list members) {
    auto batches =
        read_batches(std::move(from), options_for_rows(std::move(options), members, typed_row_vector<Row>{}));
    co_await allow_pauses{};
    std::exception_ptr failure;
    try {
        while (const auto made = co_await batches.next()) co_yield take_rows<Row>(*made);
    } catch (...) {
        failure = std::current_exception();
    }
    co_await batches.close(); // Closing this generator then waits for the read too.
    if (failure) std::rethrow_exception(failure);
}

} // namespace detail

/// Reads the rows as the user's structs, in file order and in bounded memory. Each member gives its column's type, and
/// other columns are not converted. An absent key leaves its member's default. A value that does not fit its member is
/// a bad value, and so is a null unless the member is a std::optional, or a string, path, vector or map, which is then
/// empty. In all else this works like read_batches.
template <class Row, class... Bound>
    requires readable_row<Row, Bound...>
async_generator<row_batch<Row>> read_row_batches(source from, table_options options, const Bound&... members) {
    return detail::row_batches<Row>(std::move(from), std::move(options), detail::list_members<Row>(members...));
}

template <class Row, class... Bound>
    requires readable_row<Row, Bound...>
async_generator<row_batch<Row>> read_row_batches(source from, const Bound&... members) {
    return detail::row_batches<Row>(std::move(from), {}, detail::list_members<Row>(members...));
}

/// Reads the same rows as read_row_batches into one vector. Like read_table, this reads a file again if a late row
/// changes what earlier rows mean.
template <class Row, class... Bound>
    requires readable_row<Row, Bound...>
task<std::vector<Row>> read_rows(source from, table_options options, const Bound&... members) {
    return detail::rows_task<Row>(std::move(from), std::move(options), detail::list_members<Row>(members...));
}

template <class Row, class... Bound>
    requires readable_row<Row, Bound...>
task<std::vector<Row>> read_rows(source from, const Bound&... members) {
    return detail::rows_task<Row>(std::move(from), {}, detail::list_members<Row>(members...));
}

} // namespace millrace
