#include "fuzz/json.hpp"

#include "simd/instruction_set.hpp"
#include "support/outcome.hpp"

#include <millrace/detail/printable.hpp>

#include <set>

#include <simdjson.h>

namespace test {
namespace {

using json_element = simdjson::dom::element;

void require_json(bool holds, std::string_view what) {
    if (!holds) throw std::logic_error{"the answers differ: " + mr::detail::printable(what)};
}

bool is_same_cell(const mr::column& values, std::size_t row, json_element expected);

/// The members of `expected`, each with its last value, against the columns that `column_at` gives.
template <std::invocable<std::size_t> Columns>
bool has_same_members(std::size_t count, Columns column_at, std::size_t row, simdjson::dom::object expected) {
    std::map<std::string_view, json_element> members;
    for (const auto member : expected) members[member.key] = member.value;
    for (std::size_t index = 0; index < count; ++index) {
        const mr::column& values = column_at(index);
        const auto member = members.extract(values.name());
        if (member ? !is_same_cell(values, row, member.mapped()) : !values.is_null(row)) return false;
    }
    return members.empty();
}

bool is_same_cell(const mr::column& values, std::size_t row, json_element expected) {
    if (expected.is_null() || values.is_null(row)) return expected.is_null() && values.is_null(row);
    switch (values.type().id) {
    case mr::type_id::boolean: return expected.is_bool() && values.get<bool>(row) == bool{expected};
    case mr::type_id::int64: return expected.is_int64() && values.get<std::int64_t>(row) == std::int64_t{expected};
    case mr::type_id::float64:
        if (expected.is_int64())
            return static_cast<long double>(values.raw_values<double>()[row]) ==
                   static_cast<long double>(std::int64_t{expected});
        return expected.is_double() && values.get<double>(row) == double{expected};
    case mr::type_id::decimal: // simdjson has only the nearest double.
        return expected.is_number() && mr::parse_as<double>(to_string(values.raw_values<mr::decimal>()[row],
                                                                      values.type().scale)) == double{expected};
    case mr::type_id::string:
        return expected.is_string() && values.get<std::string_view>(row) == std::string_view{expected};
    case mr::type_id::structure: {
        const auto child = [&](std::size_t index) -> const mr::column& { return values.child(index); };
        return expected.is_object() && has_same_members(values.child_count(), child, row, expected);
    }
    case mr::type_id::list: {
        if (!expected.is_array()) return false;
        auto item = static_cast<std::size_t>(values.offsets()[row]);
        for (const json_element each : simdjson::dom::array{expected}) {
            if (item == values.items().size() || !is_same_cell(values.items(), item, each)) return false;
            ++item;
        }
        return item == static_cast<std::size_t>(values.offsets()[row + 1]);
    }
    default:
        simdjson::dom::parser parser;
        json_element again;
        return parser.parse(std::string{values.strings()[row]}).get(again) == simdjson::SUCCESS &&
               simdjson::minify(again) == simdjson::minify(expected);
    }
}

/// simdjson refuses NaN, Infinity and numbers out of its range, and may take a byte order mark.
bool may_be_beyond_simdjson(std::string_view line) {
    std::size_t digits = 0;
    for (std::size_t at = 0; at < line.size(); ++at) {
        digits = line[at] >= '0' && line[at] <= '9' ? digits + 1 : 0;
        if (digits >= 19 || (digits == 3 && line.substr(at - std::min<std::size_t>(at, 4), 2).find_first_of("eE") !=
                                                std::string_view::npos))
            return true;
    }
    return line.find("NaN") != std::string_view::npos || line.find("Infinity") != std::string_view::npos;
}

mr::table_options fuzzed_json_options(std::size_t chunk_bytes) {
    mr::table_options options;
    options.format = mr::format::jsonl;
    options.on_error = mr::on_error::skip;
    options.max_depth = simdjson::DEFAULT_MAX_DEPTH;
    options.chunk_bytes = chunk_bytes;
    return options;
}

/// Whether an object starts a line and ends elsewhere than at the end of that line, so that lines are not rows.
bool has_object_apart_from_lines(std::string_view text) {
    simdjson::dom::parser parser;
    for (std::size_t begin = 0; (begin = text.find('{', begin)) != std::string_view::npos;
         begin = text.find('\n', begin)) {
        for (std::size_t end = begin; (end = text.find('}', end + 1)) != std::string_view::npos;) {
            const std::string_view value = text.substr(begin, end + 1 - begin);
            const bool is_apart = value.find('\n') != std::string_view::npos ||
                                  mr::strip_left(text.substr(end + 1), " \t\r").starts_with('{');
            if (is_apart &&
                (may_be_beyond_simdjson(value) || parser.parse(std::string{value}).error() == simdjson::SUCCESS))
                return true;
            if (end - begin > 1000) break;
        }
    }
    return false;
}

/// Gives the lines that are rows.
std::vector<std::string> compare_with_simdjson(const std::vector<std::string>& lines, const mr::table& read) {
    std::set<std::uint64_t> refused;
    std::vector<std::pair<mr::batch, std::size_t>> rows;
    for (const mr::batch& each : read.batches()) {
        for (const mr::reject& bad : each.rejects()) refused.insert(bad.line);
        for (std::size_t row = 0; row < each.row_count(); ++row) rows.emplace_back(each, row);
    }
    std::vector<std::string> taken;
    simdjson::dom::parser parser;
    for (std::size_t index = 0; index < lines.size(); ++index) {
        const std::string& line = lines[index];
        if (line.find_first_not_of(" \t\r") == std::string::npos) continue;
        simdjson::dom::object expected;
        const bool is_row = parser.parse(line).get(expected) == simdjson::SUCCESS && !line.starts_with('\xEF');
        if (refused.contains(index + 1)) {
            require_json(!is_row, line);
            continue;
        }
        require_json(taken.size() < rows.size() && (is_row || may_be_beyond_simdjson(line)), line);
        const auto& [batch, row] = rows[taken.size()];
        const auto column = [&held = batch](std::size_t at) -> const mr::column& { return held.column(at); };
        require_json(!is_row || has_same_members(batch.column_count(), column, row, expected), line);
        taken.push_back(line);
    }
    require_json(taken.size() == rows.size(), "the number of rows");
    return taken;
}

} // namespace

void fuzz_json(std::string_view input) {
    const std::string text_of_lines = "{}\n" + std::string{input}; // The first line settles the layout.
    std::vector<std::string> lines{""};
    for (const char byte : text_of_lines) {
        if (byte == '\n') {
            lines.emplace_back();
        } else {
            lines.back() += byte;
        }
    }
    const mr::table read = context().block_on(mr::read_table(text(text_of_lines), fuzzed_json_options(0)));
    std::string array;
    const bool has_rows_on_lines = !has_object_apart_from_lines(text_of_lines);
    for (const std::string& row :
         has_rows_on_lines ? compare_with_simdjson(lines, read) : std::vector<std::string>{"{}"})
        array += (array.empty() ? '[' : ',') + row;

    outcome expected;
    for (const mr::batch& each : read.batches()) expected.add(each);
    const std::span<const mr::detail::instruction_set> sets = mr::detail::available_instruction_sets();
    const mr::table_options cut = fuzzed_json_options(16 + input.size() % 200);
    const outcome raw = batches_of(text('[' + std::string{input}), fuzzed_json_options(0));
    mr::detail::use_instruction_set(sets[input.size() % sets.size()]);
    const outcome again = table_of(text(text_of_lines), cut);
    const outcome as_array = table_of(text(array + ']'), cut);
    const outcome raw_again = batches_of(text('[' + std::string{input}), cut);
    mr::detail::use_instruction_set(sets.front());
    require_json(again.values == expected.values && again.rejects == expected.rejects, "other kernels and chunks");
    require_json(!has_rows_on_lines || as_array.values == expected.values, "the rows as an array");
    require_json(raw.values == raw_again.values && raw.error == raw_again.error,
                 raw.error + " against " + raw_again.error);
}

} // namespace test
