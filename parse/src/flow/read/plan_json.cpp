// A scan_plan as JSON. docs/plans.md describes the format.

#include "flow/read/plan_data.hpp"
#include "infer/evidence_json.hpp"
#include "infer/hints.hpp"
#include "values/time_formats.hpp"

#include <millrace/parse/text/escape.hpp>

namespace millrace {
namespace detail {
namespace {

constexpr unsigned plan_version = 1;
constexpr std::array<std::string_view, 3> name_sources{"header", "all_keys", "chosen_keys"};

template <std::ranges::input_range Items, class Print>
std::string joined(const Items& items, std::string_view separator, Print print) {
    std::string text;
    for (const auto& each : items) text += concat(text.empty() ? "" : separator, print(each));
    return text;
}

std::string strings_json(const std::vector<std::string>& texts) {
    return '[' + joined(texts, ",", [](const std::string& text) { return json_string(text); }) + ']';
}

std::string column_json(const column_shape& column) {
    std::string json =
        concat("{\"name\":", json_string(column.name), ",\"type\":", json_string(to_string(column.rule.type)));
    if (has_proven_format(column.rule)) json += ",\"spelling\":" + json_string(proven_format(column.rule));
    if (column.given) json += ",\"given\":" + json_string(to_string(*column.given));
    if (!column.given_format.empty()) json += ",\"given_format\":" + json_string(column.given_format);
    if (column.is_partition) json += ",\"from\":\"folders\"";
    if (!column.keys.empty()) json += ",\"keys\":" + strings_json(column.keys);
    json += ",\"evidence\":" + to_json(column.seen);
    if (!column.seen.has(evidence::json) && column.apart != evidence{}) json += ",\"apart\":" + to_json(column.apart);
    if (!column.children.empty()) json += ",\"children\":[" + joined(column.children, ",", column_json) + ']';
    return json + '}';
}

std::string input_json(const std::pair<const std::pair<std::string, std::size_t>, table_shape>& input) {
    std::map<std::string, std::string> sorted;
    for (const column_shape& column : input.second.columns()) sorted[column.name] = to_json(column.own);
    const auto print = [](const auto& column) { return concat(json_string(column.first), ':', column.second); };
    return concat("    ", json_string(input.first.first), ": {", joined(sorted, ",", print), '}');
}

data_type type_from_json(const json_value& saved) {
    const std::string name = saved.text();
    if (name == "list" || name == "struct") return name == "list" ? type_id::list : type_id::structure;
    const schema parsed = schema::from_string("x:" + name);
    if (parsed.size() != 1 || is_nested(parsed[0].type.id)) saved.refuse("a type");
    return parsed[0].type;
}

/// The type that the file states is left in `rule`, for take_stated_types().
column_shape column_from_json(const json_value& saved) {
    column_shape column;
    for (const auto& [key, value] : saved.members()) {
        if (key == "name") column.name = value.text();
        if (key == "type") column.rule.type = type_from_json(value);
        if (key == "given") column.given = type_from_json(value);
        if (key == "given_format") check_time_format(column.given_format = value.text());
        if (key == "from") column.is_partition = value.text() == "folders";
        if (key == "evidence") column.seen = evidence_from_json(value);
        if (key == "apart") column.apart = evidence_from_json(value);
        for (const json_value& each : key == "keys" ? value.items() : std::vector<json_value>{})
            column.keys.push_back(each.text());
        for (const json_value& each : key == "children" ? value.items() : std::vector<json_value>{})
            column.children.push_back(column_from_json(each));
    }
    const bool is_list = column.given ? column.given->id == type_id::list
                                      : column.seen.has(evidence::value) && (column.seen.kinds & evidence::list) != 0;
    if (is_list && column.children.size() != 1) saved.refuse("a list with one column of items");
    return column;
}

/// A type that is not what the evidence gives has been edited, and counts as given.
void take_stated_types(column_shape& column, const column_shape& saved) {
    const data_type stated = saved.rule.type;
    for (std::size_t at = 0; at < column.children.size(); ++at)
        take_stated_types(column.children[at], saved.children[at]);
    if (column.rule.type == stated) return;
    if (is_nested(stated.id))
        throw usage_error{concat("the plan is not valid: the evidence does not make ", in_quotes(column.name), " a ",
                                 to_string(stated))};
    column.given = stated;
    column.children.clear();
}

void read_plan_member(plan_data& plan, const std::string& key, const json_value& value) {
    known_columns& known = plan.known;
    if (key == "format") {
        known.format = format_named(value.text());
        if (known.format == nullptr) value.refuse("a format");
    } else if (key == "names") {
        const auto* const found = std::ranges::find(name_sources, value.text());
        if (found == name_sources.end()) value.refuse("a source of names");
        known.table.named_by = static_cast<table_shape::names>(found - name_sources.begin());
    } else if (key == "widest_row") {
        known.table.widest_row = value.count<std::uint32_t>();
    } else if (key == "layout") {
        for (const auto& [name, text] : value.members()) {
            if (!known.layout->set(name, text.text())) value.refuse("a layout");
        }
    } else if (key == "options") {
        for (const auto& [name, texts] : value.members()) {
            for (const json_value& text : texts.items()) plan.options[name].push_back(text.text());
        }
    } else if (key == "columns") {
        for (const json_value& each : value.items()) {
            column_shape column = column_from_json(each);
            if (const column_shape* const same = known.table.find(column.name);
                same != nullptr && same->name == column.name)
                each.refuse("a new column");
            known.table.add(std::move(column));
        }
    } else if (key == "inputs") {
        for (const auto& [input, columns] : value.members()) {
            for (const auto& [name, facts] : columns.members())
                known.inputs[{input, std::string::npos}].add({.name = name, .own = evidence_from_json(facts)});
        }
    }
}

} // namespace
} // namespace detail

std::string scan_plan::to_json() const {
    using namespace detail;
    const auto& [known, options] = plan_data::of(*this);
    std::string json = concat("{\n  \"version\": ", plan_version);
    const auto add = [&](std::string_view key, const std::string& value) {
        json += concat(",\n  \"", key, "\": ", value);
    };
    if (known.format != nullptr) add("format", json_string(known.format->name()));
    const auto choice = [](const auto& each) { return concat(json_string(each.first), ':', json_string(each.second)); };
    add("layout", '{' + joined(known.layout.value_or(input_layout{}).entries(), ",", choice) + '}');
    add("options", '{' + joined(options, ",", [](const auto& each) {
                       return concat(json_string(each.first), ':', strings_json(each.second));
                   }) + '}');
    add("names", json_string(name_sources.at(static_cast<std::size_t>(known.table.named_by))));
    if (known.table.widest_row != 0) add("widest_row", concat(known.table.widest_row));
    add("columns", concat("[\n",
                          joined(known.table.columns(), ",\n",
                                 [](const column_shape& each) { return "    " + column_json(each); }),
                          "\n  ]"));
    if (!known.inputs.empty()) add("inputs", concat("{\n", joined(known.inputs, ",\n", input_json), "\n  }"));
    return json + "\n}\n";
}

scan_plan scan_plan::from_json(std::string_view text) {
    using namespace detail;
    constexpr std::size_t deepest_plan = 600; // Two JSON levels for each level of a schema.
    json_parser parser;
    if (text.size() > std::numeric_limits<std::int32_t>::max() || !is_json_value(text) ||
        parser.parse(text, deepest_plan))
        throw usage_error{concat("the plan is not valid: it is not JSON, but starts ", in_quotes(text.substr(0, 40)))};
    const json_value root{parser, parser.root(), "the plan"};
    const auto members = root.members();
    const auto version = std::ranges::find(members, "version", [](const auto& each) { return each.first; });
    if (version == members.end()) root.refuse("an object with a version");
    if (const auto found = version->second.count<unsigned>(); found != plan_version)
        throw usage_error{concat("the plan has version ", found, ", and this release reads version ", plan_version,
                                 "; inspect the files again")};

    plan_data plan;
    plan.known.layout.emplace();
    plan.known.first_input.input_name = "the plan";
    for (const auto& [key, value] : members) read_plan_member(plan, key, value);
    table_options own;
    plan.apply_to(own);
    if (planned_options(own).size() != plan.options.size())
        root.refuse("a plan whose options are all about columns and values");
    const std::vector<column_shape> saved = std::as_const(plan.known.table).columns();
    resolve(plan.known.table, syntax_of(own));
    for (std::size_t at = 0; at < saved.size(); ++at) take_stated_types(plan.known.table.columns()[at], saved[at]);
    return std::move(plan).to_plan();
}

} // namespace millrace
