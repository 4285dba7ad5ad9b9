#include "formats/jsonl/noted.hpp"

#include "infer/shape_policy.hpp"

namespace millrace::detail {
namespace {

census census_of_cells(const column_layout& cells, std::size_t depth) {
    census found{cells.described->name};
    json_parser parser;
    for (std::size_t row = 0; row < cells.size; ++row) {
        if (!bit_at(cells.validity, row)) continue;
        const std::string_view text = text_at(cells, row);
        if (!parser.parse(text, text.size())) found.observe(parser, parser.root(), depth);
    }
    return found;
}

std::optional<column_shape> take_noted(json_sink& sink, const column_layout& values) {
    const column_shape& known = *sink.shape;
    const bool has_values = values.null_count != values.size;
    if (sink.does == json_sink::role::json && known.watch != watch::none && has_values)
        return census_of_cells(values, sink.depth).shape();

    evidence facts = std::exchange(sink.noted, {});
    if (sink.is_open) facts.widest_object = std::exchange(sink.most_keys, 0);
    if (sink.is_open && has_values && !known.seen.has(evidence::value))
        facts = {.kinds = evidence::json_string, .seen = evidence::value};
    std::vector<column_shape> within;
    for (std::size_t at = 0; at < values.described->children.size(); ++at) {
        if (auto found = take_noted(*sink.members[at], column_access::layout(values.children[at])))
            within.push_back(std::move(*found));
    }
    if (within.empty() && merge(known.seen, facts) == known.seen) return std::nullopt;
    return column_shape{.name = known.name, .seen = facts, .children = std::move(within)};
}

} // namespace

void add_noted_evidence(sink_tree& sinks, place start, decoded_block& decoded) {
    if (sinks.decoding.mode.is_pinned) return;
    std::vector<finding> noted;
    if (sinks.decoding.watches_rows) {
        const census rows = census_of_cells(column_access::layout(decoded.batch->columns.front()), 0);
        decoded.widest_row = rows.widest_object();
        for (const auto& member : rows.members()) noted.push_back({.shown = member->shape(), .where = start});
    } else if (sinks.root().is_open) {
        decoded.widest_row = std::exchange(sinks.root().most_keys, 0);
    }
    for (const auto& [sink, index] : sinks.columns) {
        std::optional<column_shape> found = take_noted(*sink, column_access::layout(decoded.batch->columns[index]));
        if (!found) continue;
        found->keys = sink->shape->keys;
        noted.push_back({.shown = std::move(*found), .where = start});
    }
    decoded.findings.insert(decoded.findings.begin(), std::make_move_iterator(noted.begin()),
                            std::make_move_iterator(noted.end()));
}

} // namespace millrace::detail
