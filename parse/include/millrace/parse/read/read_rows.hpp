#pragma once

#include <millrace/parse/read/read_table.hpp>
#include <millrace/runtime/parallel.hpp>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

namespace millrace {
namespace detail {

template <class Member>
struct cell_of {
    using type = Member;
};
template <class T>
struct cell_of<std::optional<T>> {
    using type = T;
};

template <class T>
concept owning_cell =
    fixed_width_value<T> || std::same_as<T, bool> || std::same_as<T, std::string> || std::same_as<T, long long>;

} // namespace detail

/// A cell's value that owns its bytes, or a std::optional of one. A std::string_view would dangle.
template <class Member>
concept row_member = detail::owning_cell<typename detail::cell_of<Member>::type>;

/// Which column fills which member: `mr::column_member{"fare", &trip::fare}`.
template <class Row, row_member Member>
struct column_member {
    column_member(std::string column_name, Member Row::* target) noexcept
        : name{std::move(column_name)}, member{target} {}

    std::string name;
    Member Row::* member;
};

namespace detail {

template <class Row, class Member>
void declare(table_options& options, const schema& given, const column_member<Row, Member>& bound) {
    using cell = typename cell_of<Member>::type;
    data_type type = data_type_of<cell>();
    if (type.id == type_id::decimal) {
        const auto at = given.find(bound.name);
        if (!at || given[*at].type.id != type_id::decimal)
            throw usage_error{"the member for \"" + bound.name +
                              "\" is a decimal; give its precision and scale in the schema"};
        type = given[*at].type;
    }
    std::vector<field> fields{options.schema.begin(), options.schema.end()};
    const auto known = options.schema.find(bound.name);
    if (known && fields[*known].name == bound.name) {
        fields[*known].type = type;
    } else {
        fields.emplace_back(bound.name, type);
    }
    options.schema = schema{std::move(fields)};
    options.columns.push_back(bound.name);
    if (std::same_as<cell, Member> && type.id != type_id::string) options.required.push_back(bound.name);
}

template <class Row, class Base, class Member>
void fill(Row* rows, const column& values, const column_member<Base, Member>& bound) {
    using cell = typename cell_of<Member>::type;
    using stored = std::conditional_t<std::same_as<cell, long long>, std::int64_t, cell>;
    for (std::size_t row = 0; row < values.size(); ++row) {
        auto value = values.get<stored>(row);
        if constexpr (std::same_as<cell, Member>) {
            rows[row].*bound.member = value ? Member(std::move(*value)) : Member{};
        } else {
            rows[row].*bound.member = Member{std::move(value)};
        }
    }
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
/// converted. A null is a bad value, unless the member is a std::optional or a string, which is then
/// empty. Otherwise as read_table.
template <std::default_initializable Row, class... Base, row_member... Member>
    requires(sizeof...(Member) > 0) && (std::derived_from<Row, Base> && ...)
task<std::vector<Row>> read_rows(source from, table_options options, column_member<Base, Member>... members) {
    return detail::rows_task<Row>(std::move(from), std::move(options), std::move(members)...);
}

template <std::default_initializable Row, class... Base, row_member... Member>
    requires(sizeof...(Member) > 0) && (std::derived_from<Row, Base> && ...)
task<std::vector<Row>> read_rows(source from, column_member<Base, Member>... members) {
    return detail::rows_task<Row>(std::move(from), table_options{}, std::move(members)...);
}

} // namespace millrace
