#include "table/batch_data.hpp"
#include "text/messages.hpp"

#include <millrace/parse/text/escape.hpp>

#include <bit>

namespace millrace {

namespace {

const schema schema_of_no_batch;

void set_column_rows(column& target, std::size_t count) noexcept {
    detail::column_layout& layout = column_access::layout(target);
    layout.size = count;
    layout.null_count = 0;
    for (std::size_t row = 0; row < count; row += 64) {
        const std::uint64_t nulls = ~layout.validity[row / 64] << (64 - std::min<std::size_t>(count - row, 64));
        if (nulls != 0) layout.null_count += static_cast<std::size_t>(std::popcount(nulls));
    }
    if (layout.described->type.id == type_id::list)
        count = static_cast<std::size_t>(static_cast<const std::int32_t*>(layout.values)[count]);
    for (column& child : std::span{layout.children, layout.described->children.size()}) set_column_rows(child, count);
}

} // namespace

void detail::batch_data::set_rows(std::size_t count) noexcept {
    rows = count;
    for (column& each : columns) set_column_rows(each, count);
}

std::string detail::list_names(std::span<const field> columns) {
    constexpr std::size_t most_shown = 12;
    std::string names;
    for (std::size_t at = 0; at < std::min(columns.size(), most_shown); ++at)
        names += (at == 0 ? "" : ", ") + in_quotes(columns[at].name);
    return columns.size() > most_shown ? concat(names, " and ", columns.size() - most_shown, " more") : names;
}

void column::refuse_type(data_type wanted) const {
    throw usage_error{detail::concat(
        "column ", detail::in_quotes(name()), " holds ", detail::printable(described().type_name()), ", not ",
        wanted.id == type_id::decimal ? "decimal" : to_string(wanted), "; to choose its type, name it in the schema")};
}

void column::refuse_nulls() const {
    throw usage_error{detail::concat("column ", detail::in_quotes(name()), " has ",
                                     detail::count_of(null_count(), "null"),
                                     " in this batch; use get(), or raw_values(), which gives zero for a null")};
}

const column& column::child(std::size_t index) const {
    require(type_id::structure);
    detail::check_index(index, child_count());
    return layout_.children[index];
}

const column& column::child(std::string_view member) const {
    require(type_id::structure);
    if (const auto index = detail::find_field(described().children, member)) return layout_.children[*index];
    throw usage_error{detail::concat("no single member of ", detail::in_quotes(name()), " is named ",
                                     detail::in_quotes(member), "; the members are ",
                                     detail::list_names(described().children))};
}

std::size_t batch::row_count() const noexcept { return data_ ? data_->rows : 0; }
std::size_t batch::column_count() const noexcept { return schema().size(); }
std::span<const reject> batch::rejects() const noexcept {
    return data_ ? std::span{data_->rejects} : std::span<const reject>{};
}

position batch::position() const noexcept { return data_ ? data_->position : millrace::position{}; }

std::string reject::to_json() const {
    return detail::concat("{\"line\":", line, ",\"field\":", field != 0 ? std::to_string(field) : "null",
                          ",\"kind\":", json_string(to_string(kind)), ",\"raw\":", json_string(raw),
                          ",\"message\":", json_string(message), ",\"path\":", json_string(path), '}');
}

const schema& batch::schema() const noexcept { return data_ ? *data_->described : schema_of_no_batch; }

const column& batch::column(std::size_t index) const {
    detail::check_index(index, column_count());
    return data_->columns[index];
}

const column& batch::column(std::string_view name) const {
    if (const auto index = schema().find(name)) return data_->columns[*index];
    throw usage_error{detail::concat("no single column is named ", detail::in_quotes(name), "; the columns are ",
                                     detail::list_names(schema()))};
}

} // namespace millrace
