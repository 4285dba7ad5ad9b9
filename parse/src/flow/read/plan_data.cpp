#include "flow/read/plan_data.hpp"

#include "flow/read/arrangement.hpp"
#include "formats/member_patterns.hpp"

#include <millrace/parse/named_options.hpp>
#include <millrace/parse/text/split.hpp>

namespace millrace {
namespace detail {
namespace {

std::string as_listed_name(std::string_view name) {
    std::string text = "\"";
    for (const char byte : name) text.append(byte == '"' ? 2 : 1, byte);
    return text + '"';
}

std::string word_for(millrace::infer chosen) {
    auto left = static_cast<std::size_t>(chosen);
    for (const std::string_view word : split(find_read_option("infer").placeholder, '|')) {
        if (left-- == 0) return std::string{word};
    }
    return {};
}

/// The column, or the member of a struct, that a chosen name stands for in a plan that has every key.
std::optional<column_shape> choose_by_keys(std::span<const column_shape> shapes, std::string_view path) {
    auto found = std::ranges::find(shapes, path, &column_shape::name);
    if (found != shapes.end()) {
        column_shape chosen = *found;
        chosen.keys = {found->name};
        return chosen;
    }
    for (const column_shape& outer : shapes) {
        if (!path.starts_with(outer.name + '.') || (outer.seen.kinds & evidence::structure) == 0) continue;
        if (std::optional<column_shape> inner = choose_by_keys(outer.children, path.substr(outer.name.size() + 1))) {
            inner->keys.insert(inner->keys.begin(), outer.name);
            return inner;
        }
    }
    return std::nullopt;
}

std::optional<column_shape> choose(const table_shape& table, const std::string& name) {
    if (table.named_by != table_shape::names::all_keys) {
        const column_shape* const found = table.find(name);
        if (found == nullptr) return std::nullopt;
        column_shape chosen = *found;
        if (chosen.point_is_shown)
            chosen.seen.seen |= evidence::point_shown; // The column that shows the point may be unselected.
        return chosen;
    }
    std::optional<column_shape> chosen = choose_by_keys(table.columns(), name);
    if (name == whole_row_name && (!chosen || keeps_rows_whole(table))) chosen = given_shape({name, type_id::json});
    if (chosen) chosen->name = name;
    return chosen;
}

/// Works as choose() does, for a name that may be a pattern. `names` are all the selected names.
std::vector<column_shape> choose_all(const table_shape& table, const std::string& name,
                                     std::span<const std::string> names) {
    if (std::optional<column_shape> named = choose(table, name)) return {std::move(*named)};
    const std::optional<std::string> outer = struct_named_by(name);
    if (outer && table.named_by == table_shape::names::all_keys) return choose_all(table, *outer, {});
    std::vector<column_shape> chosen;
    for (const column_shape* each : columns_read_for(name, names, table)) chosen.push_back(*choose(table, each->name));
    return chosen;
}

} // namespace

const plan_data& plan_data::of(const scan_plan& plan) noexcept {
    static const plan_data nothing;
    return plan.data_ ? *plan.data_ : nothing;
}

plan_data::option_texts planned_options(const table_options& options) {
    plan_data::option_texts texts;
    const auto add = [&](bool is_set, const char* name, std::string text) {
        if (is_set) texts[name].push_back(std::move(text));
    };
    add(!options.schema.empty(), "schema", options.schema.to_string());
    for (const std::string& name : options.columns) add(name != options.path_column, "columns", as_listed_name(name));
    add(options.infer != infer::proven, "infer", word_for(options.infer));
    add(options.decimal.is_set(), "decimal", {char{options.decimal}});
    add(!options.thousands.empty(), "thousands", options.thousands);
    add(!options.currency.empty(), "currency", options.currency);
    add(options.percent, "percent", "true");
    for (const std::string& word : options.null_words) add(true, "null_words", word);
    add(!options.date_format.empty(), "date_format", options.date_format);
    for (const auto& [name, format] : options.column_formats) add(true, "column_formats", concat(name, '=', format));
    return texts;
}

void plan_data::apply_to(table_options& into) const {
    const option_texts own = planned_options(into);
    read_settings settings;
    settings.options = into;
    for (const auto& [name, texts] : options) {
        if (own.contains(name)) continue;
        for (const std::string& text : texts) find_read_option(name).set(settings, text, "the plan's " + name);
    }
    into = std::move(settings.options);
}

scan_plan plan_data::to_plan() && {
    table_options own;
    apply_to(own);
    const value_syntax syntax = syntax_of(own);
    for (column_shape& column : known.table.columns()) column.own = {};
    resolve(known.table, syntax);
    known.notes = {};
    known.covers_rows = true;
    for (auto& [input, kept] : std::exchange(known.inputs, {}))
        known.inputs[{input.first, std::string::npos}].add_all(kept);
    return scan_plan{std::make_shared<const plan_data>(std::move(*this))};
}

table_options with_plan_applied(const table_options& options) {
    table_options applied = options;
    if (!options.plan) return applied;
    const plan_data& plan = plan_data::of(*options.plan);
    if (plan.known.layout) plan.known.layout->apply_to(applied);
    plan.apply_to(applied);
    return applied;
}

std::shared_ptr<const known_columns> planned_columns(const table_options& options) {
    if (!options.plan) return nullptr;
    const known_columns& planned = plan_data::of(*options.plan).known;
    auto known = std::make_shared<known_columns>(planned);
    const auto refuse = [&](const char* option, const std::string& name) {
        const std::string others = list_names(options.plan->schema());
        return usage_error{concat(reporter{}.option(option), " names ", in_quotes(name),
                                  ", but no file has a column of that name", others.empty() ? "" : "; the plan has ",
                                  others)};
    };
    for (const field& given : options.schema) {
        const bool may_be_absent =
            !options.columns.empty() || given.name == options.path_column || planned.format == nullptr;
        if (!may_be_absent && planned.table.named_by == table_shape::names::header &&
            planned.table.find(given.name) == nullptr)
            throw refuse("schema", given.name);
    }
    if (options.columns.empty()) return known;
    const bool has_header = planned.table.named_by == table_shape::names::header;
    known->table = table_shape{has_header ? table_shape::names::header : table_shape::names::chosen_keys};
    for (const std::string& name : options.columns) {
        if (name == options.path_column) continue;
        std::vector<column_shape> chosen = choose_all(planned.table, name, options.columns);
        if (chosen.empty()) throw refuse("columns", name);
        for (column_shape& each : chosen) known->table.add(std::move(each));
    }
    return known;
}

} // namespace detail

schema scan_plan::schema() const {
    const detail::plan_data& plan = detail::plan_data::of(*this);
    table_options own;
    plan.apply_to(own);
    return detail::with_members_spread(*whole_schema(plan.known.table, own, {}), own.columns);
}

scan_plan merge(const scan_plan& one, const scan_plan& other) {
    using detail::plan_data;
    const plan_data& more = plan_data::of(other);
    if (more.known.format == nullptr)
        return plan_data::of(one).known.format == nullptr && one.schema().empty() ? other : one;
    if (plan_data::of(one).known.format == nullptr) return other;
    plan_data both = plan_data::of(one);
    if (both.known.format != more.known.format) {
        throw usage_error{detail::concat("one plan is for ", both.known.format->name(), " and the other for ",
                                         more.known.format->name(), "; read such files separately")};
    }
    if (both.options != more.options || both.known.table.named_by != more.known.table.named_by)
        throw usage_error{
            "the plans were made with different options for columns or values, so their evidence does not add up"};
    both.known.table.add_all(more.known.table);
    both.known.layout = detail::input_layout::common(*both.known.layout, *more.known.layout);
    for (const auto& [input, kept] : more.known.inputs) both.known.inputs[input].add_all(kept);
    return std::move(both).to_plan();
}

} // namespace millrace
