#include "flow/read/partitions.hpp"

#include "infer/observe.hpp"
#include "table/table_builder.hpp"
#include "text/ascii.hpp"
#include "text/utf8.hpp"

#include <charconv>

namespace millrace::detail {
namespace {

/// Hive writes a byte that a path cannot hold as % and two hexadecimal digits.
std::string without_hive_escapes(std::string_view escaped) {
    std::string text;
    for (std::size_t at = 0; at < escaped.size(); ++at) {
        const char* const digits = escaped.data() + at + 1;
        unsigned char byte = 0;
        const bool is_escape = escaped[at] == '%' && at + 2 < escaped.size() &&
                               std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
        text += is_escape ? static_cast<char>(byte) : escaped[at];
        if (is_escape) at += 2;
    }
    return find_invalid_utf8(text) == std::string_view::npos ? text : std::string{escaped};
}

std::vector<partition> partitions_in(std::string_view path) {
    std::vector<partition> found;
    for (std::size_t end = 0; (end = path.find_first_of("/\\")) != std::string_view::npos;
         path.remove_prefix(end + 1)) {
        const std::size_t equals = path.find('=');
        if (equals == 0 || equals > end) continue;
        partition folder{without_hive_escapes(path.substr(0, equals)),
                         without_hive_escapes(path.substr(equals + 1, end - equals - 1))};
        if (folder.value == "__HIVE_DEFAULT_PARTITION__" || folder.value == "") folder.value.reset();
        std::erase_if(found, [&](const partition& above) { return above.key == folder.key; });
        found.push_back(std::move(folder));
    }
    return found;
}

} // namespace

std::vector<partition> partitions_of(const input& stored, const table_shape* planned) {
    std::vector<partition> found = partitions_in(stored.found_path);
    if (planned == nullptr) return found;
    for (partition& each : partitions_in(stored.path)) {
        const column_shape* const column = planned->find(each.key);
        if (column != nullptr && column->is_partition && std::ranges::count(found, each.key, &partition::key) == 0)
            found.push_back(std::move(each));
    }
    return found;
}

void add_partition_columns(std::vector<partition>& partitions, const table_shape& sampled, const table_options& options,
                           const value_syntax& syntax, table_shape& own) {
    std::erase_if(partitions, [&](const partition& each) {
        const auto is_key = [&](const std::string& name) { return equal_but_for_case(name, each.key); };
        return sampled.find(each.key) != nullptr ||
               !(options.columns.empty() || std::ranges::any_of(options.columns, is_key));
    });
    for (partition& each : partitions) {
        const std::optional<std::size_t> given = options.schema.find(each.key);
        column_shape column = given ? given_shape(options.schema[*given]) : column_shape{};
        column.name = each.key;
        column.is_partition = true;
        if (const auto format = options.column_formats.find(each.key); format != options.column_formats.end())
            column.given_format = format->second;
        if (each.value && syntax.is_null_word(*each.value)) each.value.reset();
        if (each.value) observe(column.seen, *each.value, column.terms(syntax));
        column.own = column.seen;
        own.add(std::move(column));
    }
}

partition_column::partition_column(partition of, const column_shape& column, const value_syntax& syntax,
                                   const reporter& report)
    : described_{std::make_shared<const schema>(std::vector{column.to_field()})}, text_{std::move(of.value)} {
    if (!text_ || holds_strings(column.rule.type.id) || convert_value(*text_, column.rule, syntax, slot_)) return;
    // A word such as NULL gives no evidence, so it is null in a column that has a type.
    if (!evidence_of(*text_, {}, {syntax}).has(evidence::value)) {
        text_.reset();
        return;
    }
    throw report.error(fault_kind::value, {},
                       concat("the folder's value ", in_quotes(*text_), " does not have the type ",
                              to_string(column.rule.type), "; give the column another with ", report.option("schema")),
                       column.name);
}

column_layout partition_column::repeat(batch_data& batch, column_arena& arena) const {
    table_builder values{described_};
    column_builder& only = values.columns().front();
    const bool is_text_column = holds_strings((*described_)[0].type.id);
    for (std::size_t row = 0; text_ && row < batch.rows; ++row) {
        if (is_text_column) {
            only.add_text(*text_);
        } else {
            only.add_bytes(&slot_);
        }
    }
    const std::shared_ptr<batch_data> built = values.finish(batch.rows, arena);
    batch.keep(built);
    return column_access::layout(built->columns.front());
}

} // namespace millrace::detail
