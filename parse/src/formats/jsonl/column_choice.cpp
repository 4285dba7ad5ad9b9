#include "formats/jsonl/column_choice.hpp"

#include "formats/column_names.hpp"
#include "formats/jsonl/paths.hpp"
#include "formats/member_patterns.hpp"
#include "table/column_builder.hpp"
#include "text/ascii.hpp"

namespace millrace::detail {
namespace {

class json_column_chooser {
public:
    json_column_chooser(const json_sample& sample, const plan_request& request, json_settings& settings,
                        std::vector<std::string>& notices)
        : sample_{sample}, request_{request}, options_{request.options}, settings_{settings}, notices_{notices} {}

    table_shape run() {
        const std::vector<std::string> allowed = allowed_columns(options_);
        settings_.refuses_unknown_keys = !allowed.empty();
        for (const std::string& name : allowed.empty() ? options_.columns : allowed)
            select(match_name(sample_.rows, name).keys.empty() ? struct_named_by(name).value_or(name) : name);
        for (std::size_t at = 0; selected_.empty() && at < sample_.rows.members().size(); ++at)
            columns_.push_back(sample_.rows.members()[at]->shape());
        // Following a path needs the resolved types.
        for (column_shape& column : columns_) resolve(column, settings_.value_format);
        apply_schema();
        apply_formats();
        for (const std::string& name : options_.required) (void)shape_named(columns_, name, "required");

        table_shape table{selected_.empty() ? table_shape::names::all_keys : table_shape::names::chosen_keys};
        table.widest_row = sample_.rows.widest_object();
        for (column_shape& column : columns_) table.add(std::move(column));
        return table;
    }

private:
    static column_shape without_values(std::string name) {
        return {.name = std::move(name), .seen = {.seen = evidence::json}, .rule = {type_id::string, true}};
    }

    [[nodiscard]] std::string list_keys() const {
        std::vector<field> keys;
        for (const auto& member : sample_.rows.members()) keys.emplace_back(member->name(), type_id::string);
        return list_names(keys);
    }

    /// Only a sample of the whole input can tell a typing mistake from a key that comes late.
    void doubt(const std::string& name, const std::string& option, bool may_be_absent) {
        const column_shape* const known = request_.known != nullptr ? request_.known->find(name) : nullptr;
        const bool was_found_later = known != nullptr && !known->given && known->seen.has(evidence::value);
        if (sample_.rows.members().empty() || request_.one_of_many || was_found_later) return;
        const std::string what =
            concat(request_.report.option(option), " names ", in_quotes(name), ", but ",
                   sample_.is_whole_input ? "no row" : concat("none of the first ", count_of(sample_.row_count, "row")),
                   " has that key; the keys are ", list_keys());
        if (sample_.is_whole_input && !may_be_absent)
            throw request_.report.error(fault_kind::header, sample_.start, what);
        if (sample_.is_whole_input || !may_be_absent) notices_.push_back(request_.report.at(sample_.start, what));
    }

    void select(const std::string& name) {
        if (!selected_.insert(name).second)
            throw usage_error{concat("the column ", in_quotes(name), " is selected twice")};
        key_match match = match_name(sample_.rows, name);
        if (match.keys.size() == 1 && are_told_apart(name, match.keys.front())) match = {};
        column_shape& shape = columns_.emplace_back(match.found != nullptr ? match.found->shape() : without_values({}));
        shape.name = name;
        shape.keys = match.keys;
        if (match.keys.empty() && name == whole_row_name) {
            shape.given = type_id::json;
        } else if (match.keys.empty()) {
            doubt(name, "columns", options_.schema.find(name).has_value());
        }
    }

    /// Returns whether the options name both `name` and `key`, which are then two different keys.
    [[nodiscard]] bool are_told_apart(const std::string& name, const std::string& key) const {
        const auto is_given = [&](const std::string& spelled) {
            return std::ranges::any_of(options_.schema, [&](const field& given) { return given.name == spelled; });
        };
        return name != key && (std::ranges::count(options_.columns, key) != 0 || (is_given(name) && is_given(key)));
    }

    /// Returns the shape that an option names. A shape that the sample lacks is added, unless columns were chosen.
    column_shape* shape_named(std::vector<column_shape>& columns, const std::string& name, const std::string& option) {
        if (const std::vector<path_step> steps = find_path(columns, name); !steps.empty()) return steps.back().shape;
        if (const std::size_t dot = name.rfind('.'); dot != std::string::npos) {
            const std::vector<path_step> steps = follow_path(columns, std::string_view{name}.substr(0, dot));
            column_shape* const parent = steps.empty() ? nullptr : steps.back().shape;
            if (parent != nullptr && parent->rule.type.id == type_id::structure && parent->rule.inferred)
                return &parent->children.emplace_back(without_values(name.substr(dot + 1)));
            // The name may be a path into a column that only other files have.
            if (request_.one_of_many && (request_.known == nullptr || request_.known->find(name) == nullptr)) {
                settings_.lacks_named_path = true;
                return nullptr;
            }
        }
        if (!selected_.empty()) return nullptr;
        doubt(name, option, true);
        return &columns.emplace_back(without_values(name));
    }

    void apply_schema() {
        // A key that the schema names exactly is never matched to another name in the schema.
        std::unordered_set<std::string_view> exact;
        for (const field& given : options_.schema) {
            (void)column_builder{given}; // The builder refuses a field whose children do not suit its type.
            if (!exact.insert(given.name).second)
                throw usage_error{concat("the schema names the column ", in_quotes(given.name), " twice")};
        }
        for (const field& given : options_.schema) {
            column_shape* target = shape_named(columns_, given.name, "schema");
            if (target != nullptr && target->name != given.name && equal_but_for_case(target->name, given.name) &&
                exact.contains(target->name))
                target = selected_.empty() ? &columns_.emplace_back(without_values(given.name)) : nullptr;
            if (target != nullptr) give_type(*target, given);
        }
    }

    /// Applies a given type. The only evidence that still counts is whether times have offsets.
    void give_type(column_shape& target, const field& given) const {
        std::vector<column_shape> sampled = std::exchange(target.children, {});
        for (const field& member : given.children) {
            const auto found = std::ranges::find(sampled, member.name, &column_shape::name);
            give_type(target.children.emplace_back(found != sampled.end() ? *found : without_values(member.name)),
                      member);
        }
        target.given = given.type;
        target.rule = {given.type};
        target.seen = {.seen = evidence::json | (target.seen.seen & (evidence::offset | evidence::local))};
        if (target.seen.seen == evidence::json && options_.date_format.find("%z") != std::string::npos)
            target.seen.seen |= evidence::offset;
    }

    void apply_formats() {
        for (const auto& [name, format] : options_.column_formats) {
            column_shape* const target = shape_named(columns_, name, "column_formats");
            if (target == nullptr) continue;
            const bool has_clock = format.find("%H") != std::string::npos || format.find("%I") != std::string::npos;
            if (target->rule.inferred)
                give_type(*target, {target->name, has_clock ? type_id::timestamp : type_id::date});
            target->given_format = format;
            target->seen.seen =
                evidence::json | (format.find("%z") != std::string::npos ? evidence::offset : evidence::local);
        }
    }

    const json_sample& sample_;
    const plan_request& request_;
    const table_options& options_;
    json_settings& settings_;
    std::vector<std::string>& notices_;
    std::vector<column_shape> columns_;
    std::unordered_set<std::string> selected_;
};

} // namespace

table_shape choose_json_columns(const json_sample& sample, const plan_request& request, json_settings& settings,
                                std::vector<std::string>& notices) {
    settings.required_names = request.options.required;
    settings.usual_row_bytes = sample.row_bytes / std::max<std::size_t>(sample.row_count, 1);
    settings.policy = request.options.on_error;
    settings.may_have_rivals = !sample.is_whole_input || request.one_of_many;
    settings.keeps_empty_rows = request.options.keep_empty_rows;
    settings.limits_rows = request.options.max_rows != unlimited;
    table_shape table = json_column_chooser{sample, request, settings, notices}.run();
    resolve(table, settings.value_format);
    return table;
}

} // namespace millrace::detail
