#include "formats/jsonl/reading.hpp"

#include "formats/column_names.hpp"
#include "table/column_builder.hpp"
#include "text/ascii.hpp"

namespace millrace::detail {
namespace {

class json_column_chooser {
public:
    json_column_chooser(const json_sample& sample, const plan_request& request, json_reading& reading,
                        std::vector<std::string>& notices)
        : sample_{sample}, request_{request}, options_{request.options}, reading_{reading}, notices_{notices} {}

    void run() {
        limit_columns();
        const std::vector<std::string> allowed = allowed_columns(options_);
        reading_.refuses_unknown_keys = !allowed.empty();
        if (const auto& chosen = allowed.empty() ? options_.columns : allowed; !chosen.empty()) {
            for (const std::string& name : chosen) select(name);
        } else if (has_data_for_row_keys()) {
            reading_.findings.push_back(inferred_shape(std::string{whole_row_name}, type_id::json));
            reading_.sources.push_back({key_path{}});
        } else {
            for (const auto& member : sample_.rows.members())
                reading_.findings.push_back(member->shape(sample_.row_count));
        }
        apply_schema();
        apply_formats();
        for (column_shape& column : reading_.findings) {
            if (!options_.schema.empty() || !options_.column_formats.empty())
                find_zones(column, match_name(sample_.rows, column.name).found);
        }
        for (const std::string& name : options_.required) (void)resolve(reading_.findings, name, "required");
        take_known_types();
        for (const std::string& name : options_.required) {
            for (const path_step step : find_path(reading_.columns, name)) {
                if (step.is_needed) reading_.required.insert(step.shape);
            }
        }
    }

private:
    // Each column costs room in every row, so the columns that are allowed follow from how many keys a row has.
    void limit_columns() {
        constexpr std::size_t always_allowed = 1024;
        constexpr std::size_t columns_for_each_key = 64;
        const std::size_t earned =
            sample_.rows.keys_seen() * columns_for_each_key / std::max<std::size_t>(sample_.row_count, 1);
        const std::size_t named = options_.schema.size() + (request_.one_of_many ? known_count() : 0);
        reading_.most_columns = std::min(std::max(always_allowed, earned) + named, options_.max_columns);
    }

    [[nodiscard]] std::size_t known_count() const noexcept {
        return request_.known != nullptr ? request_.known->columns().size() : 0;
    }

    bool has_data_for_row_keys() {
        const std::size_t count = sample_.rows.members().size();
        if (std::max(count, known_count()) <= reading_.most_columns) return false;
        if (count <= reading_.most_columns || reading_.most_columns == options_.max_columns || !options_.schema.empty())
            throw request_.report.error(fault_kind::limit, sample_.start, too_many_keys(reading_, request_.report));
        notices_.push_back(request_.report.at(
            sample_.start,
            concat("the first ", count_of(sample_.row_count, "row"), " have ", count,
                   " different keys, which look like data, so each row is kept whole in the json column ",
                   in_quotes(whole_row_name), "; ", request_.report.option("columns"), " chooses keys")));
        return true;
    }

    [[nodiscard]] std::string list_keys() const {
        std::vector<field> keys;
        for (const auto& member : sample_.rows.members()) keys.emplace_back(member->name(), type_id::string);
        return list_names(keys);
    }

    /// Only a reading of the whole input can tell a slip from a key that comes late.
    void doubt(const std::string& name, const std::string& option, bool may_be_absent) {
        const column_shape* const known = request_.known != nullptr ? request_.known->find(name) : nullptr;
        const bool was_found_later = known != nullptr && known->rule.inferred && known->has_values;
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
        const key_match match = match_chosen(name);
        column_shape shape = inferred_shape({}, type_id::string, false);
        if (match.found != nullptr) shape = match.found->shape(sample_.row_count);
        if (match.keys.empty() && name == whole_row_name) {
            shape = inferred_shape({}, type_id::json);
            reading_.sources.push_back({key_path{}});
        } else {
            if (match.keys.empty()) doubt(name, "columns", options_.schema.find(name).has_value());
            add_sources(name, match.keys);
        }
        shape.name = name;
        shape.keys = match.keys;
        reading_.findings.push_back(std::move(shape));
    }

    /// It has keys and no census if only other inputs, or rows past the sample, have them.
    [[nodiscard]] key_match match_chosen(const std::string& name) const {
        key_match match = match_name(sample_.rows, name);
        if (match.keys.size() == 1 && are_told_apart(name, match.keys.front())) match = {};
        const column_shape* const known = request_.known != nullptr ? request_.known->find(name) : nullptr;
        return known != nullptr && comes_before(known->keys, match.keys, name) ? key_match{known->keys} : match;
    }

    /// An option that has both spellings means two keys.
    [[nodiscard]] bool are_told_apart(const std::string& name, const std::string& key) const {
        const auto is_given = [&](const std::string& spelled) {
            return std::ranges::any_of(options_.schema, [&](const field& given) { return given.name == spelled; });
        };
        return name != key && (std::ranges::count(options_.columns, key) != 0 || (is_given(name) && is_given(key)));
    }

    void add_sources(const std::string& name, const key_path& found) {
        key_path keys = found.empty() ? split_at_dots(name) : found;
        if (found.empty() && keys.size() > deepest_inferred) keys = {name};
        std::vector<key_path>& sources = reading_.sources.emplace_back(1, keys);
        if (sample_.is_whole_input && !request_.one_of_many) return;
        for (key_path& other : readings_of(name)) {
            if (!comes_before(other, keys, name)) continue;
            // With nothing to go by and no way back, each row gives what it has.
            if (found.empty() && !request_.widens) {
                sources.push_back(std::move(other));
            } else {
                reading_.rivals.push_back({reading_.sources.size() - 1, std::move(other)});
            }
        }
    }

    /// The shape that an option names. One that is not in the sample is added, unless columns were chosen.
    column_shape* resolve(std::vector<column_shape>& columns, const std::string& name, const std::string& option) {
        if (const std::vector<path_step> steps = find_path(columns, name); !steps.empty()) return steps.back().shape;
        if (const std::size_t dot = name.rfind('.'); dot != std::string::npos) {
            const std::vector<path_step> steps = follow_path(columns, std::string_view{name}.substr(0, dot));
            column_shape* const parent = steps.empty() ? nullptr : steps.back().shape;
            if (parent != nullptr && parent->rule.type.id == type_id::structure && parent->rule.inferred)
                return &parent->children.emplace_back(inferred_shape(name.substr(dot + 1), type_id::string, false));
            // It may be a path into a column that only other files have.
            if (request_.one_of_many && (request_.known == nullptr || request_.known->find(name) == nullptr)) {
                reading_.lacks_named_path = true;
                return nullptr;
            }
        }
        if (!reading_.sources.empty()) return nullptr;
        doubt(name, option, true);
        return &columns.emplace_back(inferred_shape(name, type_id::string, false));
    }

    void apply_schema() {
        // A key that the schema spells exactly is never taken for another of its names.
        std::unordered_set<std::string_view> exact;
        for (const field& given : options_.schema) {
            (void)column_builder{given}; // It refuses a field whose children do not suit its type.
            if (!exact.insert(given.name).second)
                throw usage_error{concat("the schema names the column ", in_quotes(given.name), " twice")};
        }
        for (const field& given : options_.schema) {
            column_shape* target = resolve(reading_.findings, given.name, "schema");
            if (target != nullptr && target->name != given.name && equal_but_for_case(target->name, given.name) &&
                exact.contains(target->name))
                target = reading_.sources.empty() ? &reading_.findings.emplace_back(given_shape(given)) : nullptr;
            if (target != nullptr) give_type(*target, given);
        }
    }

    static void give_type(column_shape& target, const field& given) {
        column_shape typed = given_shape(given);
        typed.name = std::move(target.name);
        typed.keys = std::move(target.keys);
        target = std::move(typed);
    }

    void apply_formats() {
        for (const auto& [name, format] : options_.column_formats) {
            column_shape* const target = resolve(reading_.findings, name, "column_formats");
            if (target == nullptr) continue;
            const bool has_clock = format.find("%H") != std::string::npos || format.find("%I") != std::string::npos;
            if (target->rule.inferred)
                give_type(*target, {target->name, has_clock ? type_id::timestamp : type_id::date});
            target->rule.time_format = format;
        }
    }

    /// A column that is given as a timestamp is UTC if all its first values have an offset.
    void find_zones(column_shape& shape, const census* seen) {
        if (seen == nullptr) return;
        data_type& type = shape.rule.type;
        for (column_shape& child : shape.children)
            find_zones(child, type.id == type_id::list ? seen->items() : seen->find(child.name));
        if (type.id != type_id::timestamp || type.utc) return;
        const bool is_iso = seen->has_zoned_times() || seen->has_local_times();
        const std::string& format =
            is_iso || !shape.rule.time_format.empty() ? shape.rule.time_format : options_.date_format;
        type.utc = format.empty() ? seen->has_zoned_times() && !seen->has_local_times()
                                  : format.find("%z") != std::string::npos;
        if (type.utc || !seen->has_zoned_times()) return;
        notices_.push_back(request_.report.at(sample_.start,
                                              concat("times with an offset were shifted to UTC beside times without; "
                                                     "if those are in UTC too, make the type timestamp(utc) in ",
                                                     request_.report.option("schema")),
                                              shape.name));
    }

    void take_known_types() {
        std::unordered_set<std::string_view> own;
        for (const column_shape& found : reading_.findings) {
            const column_shape* const known = request_.known != nullptr ? request_.known->find(found.name) : nullptr;
            reading_.columns.push_back(known != nullptr ? *known : found);
            own.insert(found.name);
        }
        for (std::size_t at = 0; at < reading_.sources.size(); ++at)
            reading_.columns[at].keys = reading_.sources[at].front();
        // Any of the others may turn up after the sample.
        for (std::size_t at = 0; reading_.sources.empty() && at < known_count(); ++at) {
            const column_shape& known = request_.known->columns()[at];
            if (!own.contains(known.name)) reading_.columns.push_back(known);
        }
        std::vector<field> fields;
        fields.reserve(reading_.columns.size());
        for (const column_shape& column : reading_.columns) fields.push_back(column.to_field());
        reading_.described = std::make_shared<const schema>(std::move(fields));
    }

    const json_sample& sample_;
    const plan_request& request_;
    const table_options& options_;
    json_reading& reading_;
    std::vector<std::string>& notices_;
    std::unordered_set<std::string_view> selected_;
};

} // namespace

void choose_json_columns(const json_sample& sample, const plan_request& request, json_reading& reading,
                         std::vector<std::string>& notices) {
    reading.policy = request.options.on_error;
    reading.usual_row_bytes = sample.row_bytes / std::max<std::size_t>(sample.row_count, 1);
    reading.widens = request.widens;
    reading.keeps_empty_rows = request.options.keep_empty_rows;
    json_column_chooser{sample, request, reading, notices}.run();
}

std::string too_many_keys(const json_reading& reading, const reporter& report) {
    return concat("the rows have more than ", reading.most_columns, " different keys, past ",
                  report.option("max_columns"), " or too many for rows this short; choose some with ",
                  report.option("columns"), " or, to keep each row whole as JSON, ",
                  report.set("columns", reporter::literal(whole_row_name)));
}

} // namespace millrace::detail
