#include "formats/logs/key_choice.hpp"

#include "formats/column_names.hpp"
#include "formats/logs/log_rows.hpp"

namespace millrace::detail {
namespace {

struct sampled_keys {
    std::vector<std::string> names; ///< In the order in which the lines have them.
    std::size_t most_in_line = 0;
};

sampled_keys find_sampled_keys(block& lines, std::uint64_t most_rows, const text_rules& rules) {
    sampled_keys found;
    std::unordered_set<std::string_view> known;
    const logfmt_keys none;
    logfmt_cutter pairs{none};
    line_cells no_cells{lines.text, 0, 0};
    for (const record_span record : lines.records()) {
        if (most_rows == 0) break;
        if (lines.find_fault(record, rules) || pairs.cut(without_joined_mark(lines.raw(record.first)), no_cells))
            continue;
        --most_rows;
        found.most_in_line = std::max(found.most_in_line, pairs.unknown_pairs().size());
        for (const logfmt_pair& pair : pairs.unknown_pairs()) {
            if (known.insert(pair.key).second) found.names.emplace_back(pair.key);
        }
    }
    return found;
}

/// Each column costs room in every row, so the number of keys allowed depends on how many keys one line has.
std::size_t most_keys_for(const sampled_keys& keys, const table_options& options) noexcept {
    constexpr std::size_t always_allowed = 1024;
    constexpr std::size_t allowed_for_each_key = 16;
    return std::min(std::max(always_allowed, allowed_for_each_key * keys.most_in_line) + options.schema.size(),
                    options.max_columns);
}

} // namespace

key_choice choose_logfmt_keys(block& lines, bool is_whole_input, const text_rules& rules, const plan_request& request) {
    table_options options = request.options;
    if (options.columns.empty()) options.columns = allowed_columns(options);
    const reporter& report = rules.report;
    const place start = lines.locate(lines.text.begin());
    sampled_keys keys = find_sampled_keys(lines, options.max_rows, rules);
    key_choice choice;
    choice.most_keys = most_keys_for(keys, options);
    if (options.columns.empty() && keys.names.size() > choice.most_keys)
        throw report.error(fault_kind::limit, start, about_too_many_keys(choice.most_keys, report));

    const name_index sampled{keys.names};
    std::unordered_set<std::string_view> named;
    const auto add_if_new = [&](const std::string& name) {
        const bool is_new = !sampled.find(name) && named.insert(name).second;
        if (is_new) keys.names.push_back(name);
        return is_new;
    };
    for (const field& given : options.schema) add_if_new(given.name);
    for (const auto& each : options.column_formats) add_if_new(each.first);
    for (const std::string& name : options.required) {
        if (nested_column_of(name, options.schema) == nullptr) add_if_new(name);
    }
    for (const std::string& name : options.columns) {
        if (!add_if_new(name) || sampled.all.empty() || request.one_of_many) continue;
        const std::string what = concat(report.option("columns"), " names ", in_quotes(name), ", but ",
                                        is_whole_input ? "no line" : "none of the first lines",
                                        " has that key; the keys are ", list_names(sampled.all));
        if (is_whole_input) throw report.error(fault_kind::header, start, what);
        choice.notices.push_back(report.at(start, what));
    }

    choice.selected = select_columns(name_index{keys.names}, options, false, start, report);
    for (std::size_t at = 0; at < options.columns.size(); ++at) {
        column_shape& shape = choice.selected[at].shape;
        if (shape.name != options.columns[at]) shape.keys = {std::exchange(shape.name, options.columns[at])};
    }
    return choice;
}

} // namespace millrace::detail
