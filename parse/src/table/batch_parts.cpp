// These functions make a batch from some of the rows or columns of another batch.

#include "table/gather.hpp"
#include "table/table_builder.hpp"
#include "text/messages.hpp"

#include <unordered_set>

namespace millrace {
namespace {

struct chosen_column {
    std::string name;
    const column* values;
};

/// A column or member of exactly this name wins over a path, since a name may hold dots too.
std::optional<chosen_column> find_by_path(std::span<const field> fields, const column* columns, std::string_view path) {
    if (const auto index = detail::find_field(fields, path)) return {{fields[*index].name, columns + *index}};
    for (std::size_t dot = path.find('.'); dot != std::string_view::npos; dot = path.find('.', dot + 1)) {
        const auto index = detail::find_field(fields, path.substr(0, dot));
        if (!index || fields[*index].type.id != type_id::structure) continue;
        const column* const members = column_access::layout(columns[*index]).children;
        if (const auto member = find_by_path(fields[*index].children, members, path.substr(dot + 1)))
            return {{fields[*index].name + '.' + member->name, member->values}};
    }
    return std::nullopt;
}

void add_innermost_members(const std::string& path, const column& values, std::vector<chosen_column>& into) {
    if (values.child_count() == 0) into.push_back({path, &values});
    for (std::size_t index = 0; index < values.child_count(); ++index)
        add_innermost_members(path + '.' + values.child(index).name(), values.child(index), into);
}

batch share_columns(const std::shared_ptr<const detail::batch_data>& whole, std::span<const chosen_column> chosen) {
    if (!whole) return {};
    std::vector<field> fields;
    std::unordered_set<const column*> seen;
    for (const chosen_column& each : chosen) {
        if (!seen.insert(each.values).second)
            throw usage_error{detail::concat("column ", detail::in_quotes(each.name), " is selected twice")};
        fields.push_back(*column_access::layout(*each.values).described);
        fields.back().name = each.name;
    }
    auto part = std::make_shared<detail::batch_data>();
    part->described = std::make_shared<const schema>(std::move(fields));
    part->memory = {whole, whole->memory.get()}; // Members and items are shared with the whole batch.
    part->rejects = whole->rejects;
    part->position = whole->position;
    part->rows = whole->rows;
    for (std::size_t index = 0; index < chosen.size(); ++index) {
        detail::column_layout& layout = column_access::layout(part->columns.emplace_back(*chosen[index].values));
        layout.described = &(*part->described)[index];
        layout.borrowed = part->lifetime.current();
    }
    return batch{std::move(part)};
}

} // namespace

void batch::require_one_a_row(std::size_t bools) const {
    if (bools == row_count()) return;
    throw usage_error{detail::concat("filter needs one bool for each row, and has ", bools, " for ",
                                     detail::count_of(row_count(), "row"))};
}

batch batch::filter(const millrace::column& keep) const {
    require_one_a_row(keep.size());
    return filter([&](std::size_t row) { return keep.get<bool>(row).value_or(false); });
}

batch batch::copy_rows(std::span<const std::size_t> ascending) const {
    if (ascending.size() == row_count()) return *this;
    detail::table_builder builder{data_->described};
    for (std::size_t index = 0; index < column_count(); ++index)
        detail::gather(data_->columns[index], ascending, builder.columns()[index]);
    detail::column_arena arena{detail::column_arena::use::streaming};
    const std::shared_ptr<detail::batch_data> kept = builder.finish(ascending.size(), arena);
    kept->rejects = data_->rejects;
    kept->position = data_->position;
    return batch{kept};
}

batch batch::select(std::span<const std::string> names) const {
    std::vector<chosen_column> chosen;
    for (const std::string& name : names) {
        const auto found =
            find_by_path({schema().begin(), schema().end()}, data_ ? data_->columns.data() : nullptr, name);
        // column() throws an error that lists the columns.
        chosen.push_back(found ? *found : chosen_column{name, &column(name)});
    }
    return share_columns(data_, chosen);
}

batch batch::select(std::span<const std::size_t> indices) const {
    std::vector<chosen_column> chosen;
    for (const std::size_t index : indices) chosen.push_back({column(index).name(), &column(index)});
    return share_columns(data_, chosen);
}

batch batch::flatten() const {
    std::vector<chosen_column> chosen;
    for (std::size_t index = 0; index < column_count(); ++index)
        add_innermost_members(column(index).name(), column(index), chosen);
    std::unordered_set<std::string_view> names;
    for (const chosen_column& each : chosen) {
        if (names.insert(each.name).second) continue;
        throw usage_error{detail::concat("cannot flatten, since two columns would be named ",
                                         detail::in_quotes(each.name), "; leave one of them out")};
    }
    return share_columns(data_, chosen);
}

} // namespace millrace
