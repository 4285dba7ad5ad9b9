#pragma once

#include "writing/written.hpp"

#include <millrace/describe.hpp>

#include <map>
#include <unordered_map>

namespace test {

inline auto contains(const std::string& part) {
    return Catch::Matchers::Predicate<std::string>([part](const std::string& text) { return mentions(text, part); },
                                                   "contains " + part);
}

enum class severity : std::int8_t { debug = -1, info, error = 9 };
BOOST_DESCRIBE_ENUM(severity, debug, info, error)

/// "v12". It has no default constructor.
struct version {
    explicit version(int value) : number{value} {}
    bool operator==(const version&) const = default;

    int number;
};

/// A struct whose one member has the column "v".
template <class T>
struct holding {
    T v{};
    bool operator==(const holding&) const = default;
};

template <class Row, class... Bound>
std::vector<Row> structs_from(std::string input, const mr::table_options& options = {}, const Bound&... members) {
    return context().block_on(mr::read_rows<Row>(text(std::move(input)), options, members...));
}

/// The member that this JSON value fills.
template <class T>
T member_from(const std::string& json) {
    return structs_from<holding<T>>("{\"v\":" + json + "}\n", {}, mr::column_member{"v", &holding<T>::v}).at(0).v;
}

template <class Row>
mr::task<mr::row_batch<Row>> join_batches(mr::async_generator<mr::row_batch<Row>> batches) {
    mr::row_batch<Row> all;
    while (auto each = co_await batches.next()) {
        std::ranges::move(each->rows, std::back_inserter(all.rows));
        std::ranges::move(each->rejects, std::back_inserter(all.rejects));
    }
    co_return all;
}

template <class Row>
mr::row_batch<Row> streamed(std::string input, const mr::table_options& options) {
    return context().block_on(join_batches(mr::read_row_batches<Row>(text(std::move(input)), options)));
}

template <class Rows, class... More>
std::string text_of_rows(Rows&& range, const mr::write_options& options, const More&... more) {
    std::string out;
    context().block_on(mr::write_rows(mr::sink::stream(collector{&out}), std::forward<Rows>(range), options, more...));
    return out;
}

} // namespace test

template <>
struct millrace::cell_traits<test::version> {
    static std::optional<test::version> parse(std::string_view text) {
        const std::optional<int> number = text.starts_with('v') ? parse_as<int>(text.substr(1)) : std::nullopt;
        return number ? std::optional{test::version{*number}} : std::nullopt;
    }
    static std::string print(const test::version& value) { return 'v' + std::to_string(value.number); }
};
