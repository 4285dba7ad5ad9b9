#include "formats/csv/convert/selection.hpp"

#include "formats/member_patterns.hpp"
#include "table/batch_data.hpp"

#include <unordered_set>

namespace millrace::detail {
namespace {

/// Returns the fields that a pattern such as `user.*` stands for. Any other name gives no fields.
std::vector<std::size_t> fields_fitting(const std::string& name, const name_index& index,
                                        std::span<const selected_column> all) {
    const std::optional<std::string> outer = index.find(name) ? std::nullopt : struct_named_by(name);
    if (!outer) return {};
    if (const auto whole = index.find(*outer); whole && all[*whole].shape.given == type_id::structure) return {*whole};
    std::vector<std::size_t> fields;
    for (std::size_t field = 0; field < all.size(); ++field) {
        if (fits_member_pattern(all[field].shape.name, name)) fields.push_back(field);
    }
    return fields;
}

} // namespace

const field* nested_column_of(std::string_view path, const schema& given) noexcept {
    const auto found = std::ranges::find_if(given, [&](const field& each) {
        return is_nested(each.type.id) && path.starts_with(each.name) &&
               path.find_first_of(".[?", each.name.size()) == each.name.size();
    });
    return found != given.end() ? &*found : nullptr;
}

std::vector<selected_column> select_columns(const name_index& index, const table_options& options, bool may_be_absent,
                                            place where, const reporter& report) {
    std::vector<selected_column> all(index.all.size());
    for (std::uint32_t field = 0; field < all.size(); ++field) {
        all[field].column.field = field;
        all[field].shape.name = index.all[field].name;
    }
    const auto is_absent = [&](const std::string& name) { return may_be_absent && !index.find(name); };
    const auto named = [&](const std::string& name, std::string_view option) -> selected_column& {
        if (const auto found = index.find(name)) return all[*found];
        throw report.error(fault_kind::header, where,
                           concat(report.option(option), " names ", in_quotes(name),
                                  ", but no single column has that name; the columns are ", list_names(index.all)));
    };

    for (const field& given : options.schema) {
        if (is_absent(given.name)) continue;
        column_shape& shape = named(given.name, "schema").shape;
        if (shape.given) throw usage_error{concat("the schema names the column ", in_quotes(given.name), " twice")};
        std::string own_name = std::move(shape.name);
        shape = given_shape(given);
        shape.name = std::move(own_name);
    }
    for (const auto& [name, format] : options.column_formats) {
        if (!is_absent(name)) named(name, "column_formats").shape.given_format = format;
    }
    for (const std::string& name : options.required) {
        const field* const holder = index.find(name) ? nullptr : nested_column_of(name, options.schema);
        column_plan& column = named(holder != nullptr ? holder->name : name, "required").column;
        if (holder != nullptr) column.required_paths.push_back(name.substr(holder->name.size()));
        column.required = column.required || holder == nullptr || column.required_paths.back().starts_with('.');
    }
    if (options.columns.empty()) return all;

    std::vector<selected_column> selected;
    std::unordered_set<std::size_t> chosen;
    for (const std::string& name : options.columns) {
        if (is_absent(name) || !fields_fitting(name, index, all).empty()) continue;
        selected.push_back(named(name, "columns"));
        if (!chosen.insert(selected.back().column.field).second)
            throw usage_error{concat("the column ", in_quotes(name), " is selected twice")};
    }
    for (const std::string& name : options.columns) {
        for (const std::size_t field : fields_fitting(name, index, all)) {
            if (chosen.insert(field).second) selected.push_back(all[field]);
        }
    }
    return selected;
}

} // namespace millrace::detail
