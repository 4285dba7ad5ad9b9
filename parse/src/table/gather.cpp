#include "table/gather.hpp"

#include "values/values.hpp"

namespace millrace::detail {
namespace {

template <std::invocable<std::size_t> Add>
void gather_each(const column_layout& from, std::span<const std::size_t> rows, column_builder& into, Add add) {
    const std::uint64_t* const validity = from.null_count != 0 ? from.validity : nullptr;
    for (const std::size_t row : rows) {
        if (validity == nullptr || bit_at(validity, row)) {
            add(row);
        } else {
            into.add_nulls(1);
        }
    }
}

/// T is any type of the column's width.
template <fixed_width_value T>
void gather_values(const column_layout& from, std::span<const std::size_t> rows, column_builder& into) {
    gather_each(from, rows, into, [&into, values = static_cast<const char*>(from.values)](std::size_t row) {
        T value{};
        std::memcpy(&value, values + row * sizeof value, sizeof value);
        into.add(value);
    });
}

void gather_texts(const column_layout& from, std::span<const std::size_t> rows, column_builder& into) {
    gather_each(from, rows, into, [&](std::size_t row) { into.add_text(text_at(from, row)); });
}

void gather_runs(const column& from, std::span<const std::size_t> rows, column_builder& into) {
    while (!rows.empty()) {
        std::size_t run = 1;
        while (run < rows.size() && rows[run] == rows.front() + run) ++run;
        into.add_rows(from, rows.front(), run);
        rows = rows.subspan(run);
    }
}

} // namespace

void gather(const column& from, std::span<const std::size_t> rows, column_builder& into) {
    const column_layout& layout = column_access::layout(from);
    const type_id type = layout.described->type.id;
    if (is_text(type) || type == type_id::category) {
        gather_texts(layout, rows, into);
    } else if (value_bytes(type) == sizeof(std::int64_t)) {
        gather_values<std::int64_t>(layout, rows, into);
    } else if (value_bytes(type) == sizeof(std::int32_t)) {
        gather_values<std::int32_t>(layout, rows, into);
    } else {
        gather_runs(from, rows, into);
    }
}

} // namespace millrace::detail
