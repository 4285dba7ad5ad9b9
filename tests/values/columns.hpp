#pragma once

#include "support/support.hpp"

namespace test {

/// The cells as a column of a given type. What it refuses is null.
template <class T>
std::vector<std::optional<T>> through_kernels(const std::vector<std::string>& cells, const std::string& type,
                                              bool quoted, mr::table_options options) {
    std::string csv = "k;v\n";
    for (const std::string& cell : cells) csv += quoted ? "1;\"" + cell + "\"\n" : "1;" + cell + '\n';
    options.infer = mr::infer::plain;
    options.delimiter = ';';
    options.schema = mr::schema::from_string("k:int64,v:" + type);
    options.on_error = mr::on_error::null;
    const mr::table loaded = context().block_on(mr::read_table(text(csv), options));
    std::vector<std::optional<T>> values;
    for (const mr::batch& batch : loaded.batches()) {
        for (std::size_t row = 0; row < batch.row_count(); ++row) values.push_back(batch.column(1).get<T>(row));
    }
    return values;
}

template <class T>
bool same_bits(std::optional<T> a, std::optional<T> b) {
    using bytes = std::array<char, sizeof(T)>;
    return a && b ? std::bit_cast<bytes>(*a) == std::bit_cast<bytes>(*b) : a.has_value() == b.has_value();
}

/// With each set of kernels, bare and in quotes.
template <class T>
void check_column(const std::vector<std::string>& cells, const std::string& type,
                  const std::vector<std::optional<T>>& expected, const mr::table_options& options = {}) {
    with_each_kernel([&] {
        for (const bool quoted : {false, true}) {
            const auto values = through_kernels<T>(cells, type, quoted, options);
            REQUIRE(values.size() == cells.size());
            const auto wrong =
                static_cast<std::size_t>(std::ranges::mismatch(values, expected, same_bits<T>).in1 - values.begin());
            INFO(type << ": " << (wrong < cells.size() ? cells[wrong] : ""));
            REQUIRE(wrong == cells.size());
        }
    });
}

} // namespace test
