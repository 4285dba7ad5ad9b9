#include "formats/json_cells.hpp"

#include "formats/jsonl/paths.hpp"
#include "formats/jsonl/row_writer.hpp"

namespace millrace::detail {

std::vector<std::size_t> fill_from_json_cells(batch_data& batch, std::size_t column, std::size_t rows,
                                              const cell_reader& cell, const json_cell_rules& rules,
                                              column_arena& arena) {
    const field& described = (*batch.described)[column];
    json_decoding decoding;
    decoding.value_format = rules.syntax;
    decoding.refuses_unknown_keys = rules.refuses_unknown_keys;
    decoding.described = std::make_shared<const schema>(std::vector{described});
    decoding.columns.push_back(given_shape(described));
    decoding.sources.push_back({key_path{}}); // The path has no keys, since the value is the whole text.
    for (const std::string& path : rules.required) {
        for (const path_step step : follow_path(decoding.columns, described.name + path)) {
            if (step.is_needed) decoding.required.insert(step.shape);
        }
    }
    sink_tree sinks{decoding};
    row_writer writer{sinks};
    json_parser parser;
    std::vector<std::size_t> misfits;
    for (std::size_t row = 0; row < rows; ++row) {
        const std::optional<std::string_view> text = cell(row);
        if (!text) continue;
        const bool is_json = !parser.parse(*text, text->size());
        if (is_json) writer.write(parser, row);
        if (is_json && writer.misfits().empty()) continue;
        sinks.table.truncate(row);
        misfits.push_back(row);
    }
    const std::shared_ptr<const batch_data> built = sinks.table.finish(rows, arena);
    batch.columns[column] = built->columns.front();
    batch.keep(built);
    column_access::layout(batch.columns[column]).present = nullptr; // Every row has a cell.
    return misfits;
}

} // namespace millrace::detail
