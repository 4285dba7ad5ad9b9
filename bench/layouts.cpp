// What it costs to find the rows: the search in a small file, and an envelope around a large array.

#include "contender.hpp"

namespace bench {
namespace {

constexpr std::size_t small_file_loads = 2000;

mr::task<std::size_t> load_small_file_often(std::string path, const mr::table_options& options) {
    std::size_t rows = 0;
    for (std::size_t turn = 0; turn < small_file_loads; ++turn) {
        const mr::table loaded = co_await mr::read_table(path, options);
        rows += loaded.row_count();
    }
    co_return rows;
}

measurement load_small_file(const arguments& asked) {
    mr::table_options options;
    if (asked.has("given")) {
        options.format = mr::format::csv;
        options.delimiter = ',';
        options.quoting = mr::quoting::standard;
        options.skip_rows = 0;
        options.header = true;
    }
    return timed([&] { return asked.context().block_on(load_small_file_often(asked.text("file"), options)); });
}

mr::task<std::size_t> count_streamed_rows(std::string path, const mr::table_options& options) {
    auto batches = mr::read_batches(path, options);
    std::size_t rows = 0;
    while (const std::optional<mr::batch> each = co_await batches.next()) rows += each->row_count();
    co_return rows;
}

measurement stream_json_rows(const arguments& asked) {
    mr::table_options options;
    if (asked.has("rows_at")) options.rows_at = asked.text("rows_at");
    measurement made =
        timed([&] { return asked.context().block_on(count_streamed_rows(asked.text("file"), options)); });
    if (asked.has("peak")) made.value = peak_megabytes();
    return made;
}

void add_layout_contenders(registry& all) {
    all["load_small_file"] = load_small_file;
    all["stream_json_rows"] = stream_json_rows;
}

const registration layout_contenders{add_layout_contenders};

} // namespace
} // namespace bench
