#pragma once

#include <millrace/parse/read/read_table.hpp>
#include <millrace/parse/table/column_member.hpp>
#include <millrace/runtime/parallel.hpp>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

namespace millrace {
namespace detail {

/// Lists the paths at which a T has no way to hold a null, as table_options::required spells them.
template <class T, class... Nested>
void require_values(std::vector<std::string>& paths, const std::string& path, const std::tuple<Nested...>& nested,
                    bool optional = false) {
    if constexpr (is_optional_member<T>) {
        require_values<typename T::value_type>(paths, path, nested, true);
    } else if constexpr (is_list_member<T>) {
        require_values<typename T::value_type>(paths, path + "[]", nested);
    } else if constexpr (sizeof...(Nested) != 0) {
        const std::string prefix = path + (optional ? "?." : ".");
        const auto require_each = [&](const Nested&... each) {
            (require_values<typename Nested::member_type>(paths, prefix + each.name, each.nested), ...);
        };
        std::apply(require_each, nested);
    } else if (!optional && !std::same_as<T, std::string>) {
        paths.push_back(path);
    }
}

template <class Bound>
void declare(table_options& options, const schema& given, const Bound& bound) {
    std::vector<field> fields{options.schema.begin(), options.schema.end()};
    const auto known = options.schema.find(bound.name);
    if (known && fields[*known].name == bound.name) {
        fields[*known] = field_for_member(bound, given);
    } else {
        fields.push_back(field_for_member(bound, given));
    }
    options.schema = schema{std::move(fields)};
    options.columns.push_back(bound.name);
    require_values<typename Bound::member_type>(options.required, bound.name, bound.nested);
}

template <class T, class... Nested>
T value_at(const column& values, std::size_t row, const std::tuple<Nested...>& nested) {
    if constexpr (is_optional_member<T>) {
        return values.is_null(row) ? T{} : T{value_at<typename T::value_type>(values, row, nested)};
    } else if constexpr (is_list_member<T>) {
        const auto first = static_cast<std::size_t>(values.offsets()[row]);
        const auto end = static_cast<std::size_t>(values.offsets()[row + 1]);
        T items;
        items.reserve(end - first);
        for (std::size_t item = first; item < end; ++item)
            items.push_back(value_at<typename T::value_type>(values.items(), item, nested));
        return items;
    } else if constexpr (sizeof...(Nested) != 0) {
        T whole{};
        std::size_t index = 0;
        const auto fill_each = [&](const Nested&... each) {
            ((whole.*each.member = value_at<typename Nested::member_type>(values.child(index++), row, each.nested)),
             ...);
        };
        std::apply(fill_each, nested);
        return whole;
    } else {
        auto value = values.get<stored_cell<T>>(row);
        return value ? T(std::move(*value)) : T{};
    }
}

template <class Row, class Bound>
void fill(Row* rows, const column& values, const Bound& bound) {
    for (std::size_t row = 0; row < values.size(); ++row)
        rows[row].*bound.member = value_at<typename Bound::member_type>(values, row, bound.nested);
}

template <class Row, class... Bound>
task<std::vector<Row>> rows_task(source from, table_options options, Bound... bound) {
    const schema given = options.schema;
    options.columns.clear();
    (declare(options, given, bound), ...);
    const table loaded = co_await read_table(std::move(from), std::move(options));
    std::vector<std::size_t> starts{0};
    for (const batch& each : loaded.batches()) starts.push_back(starts.back() + each.row_count());
    std::vector<Row> rows(starts.back());
    co_await parallel_for(loaded.batches(), [&](std::size_t part) {
        std::size_t index = 0;
        (fill(rows.data() + starts[part], loaded.batches()[part].column(index++), bound), ...);
    });
    co_return rows;
}

} // namespace detail

/// The table as the user's structs. Each member gives its column's type, and other columns are not
/// converted. A null is a bad value, unless the member is a std::optional, a string or a vector, which
/// is then empty. Otherwise as read_table.
template <std::default_initializable Row, member_of_row<Row>... Bound>
    requires(sizeof...(Bound) > 0)
task<std::vector<Row>> read_rows(source from, table_options options, Bound... members) {
    return detail::rows_task<Row>(std::move(from), std::move(options), std::move(members)...);
}

template <std::default_initializable Row, member_of_row<Row>... Bound>
    requires(sizeof...(Bound) > 0)
task<std::vector<Row>> read_rows(source from, Bound... members) {
    return detail::rows_task<Row>(std::move(from), table_options{}, std::move(members)...);
}

} // namespace millrace
