#include "formats/member_patterns.hpp"

#include "table/table_builder.hpp"
#include "text/ascii.hpp"

#include <algorithm>

namespace millrace::detail {
namespace {

bool is_member_pattern(std::string_view name) noexcept { return name.size() > 2 && name.ends_with(".*"); }

bool is_spread(const field& column, std::span<const std::string> chosen) {
    return column.type.id == type_id::structure && !column.children.empty() &&
           std::ranges::any_of(chosen,
                               [&](const std::string& each) { return equal_but_for_case(each, column.name + ".*"); });
}

} // namespace

std::optional<std::string> struct_named_by(std::string_view pattern) {
    if (!is_member_pattern(pattern)) return std::nullopt;
    return std::string{pattern.substr(0, pattern.size() - 2)};
}

bool fits_member_pattern(std::string_view name, std::string_view pattern) noexcept {
    const std::string_view start = pattern.substr(0, pattern.size() - 1);
    return is_member_pattern(pattern) && equal_but_for_case(name.substr(0, start.size()), start);
}

std::vector<const column_shape*> columns_read_for(const std::string& name, std::span<const std::string> chosen,
                                                  const table_shape& known) {
    if (const column_shape* const named = known.find(name)) return {named};
    const std::optional<std::string> outer = struct_named_by(name);
    const bool has_header = known.named_by == table_shape::names::header;
    const column_shape* const whole = outer ? known.find(*outer) : nullptr;
    if (whole != nullptr && (!has_header || whole->rule.type.id == type_id::structure)) return {whole};

    std::vector<const column_shape*> fitting;
    for (std::size_t at = 0; outer && has_header && at < known.columns().size(); ++at) {
        const column_shape& each = known.columns()[at];
        const auto names_it = [&](const std::string& other) { return equal_but_for_case(other, each.name); };
        const auto fits_it = [&](const std::string& other) { return fits_member_pattern(each.name, other); };
        const auto first_pattern = std::ranges::find_if(chosen, fits_it);
        if (first_pattern != chosen.end() && *first_pattern == name && std::ranges::none_of(chosen, names_it))
            fitting.push_back(&each);
    }
    return fitting;
}

batch with_members_spread(const batch& rows, std::span<const std::string> chosen) {
    if (std::ranges::none_of(chosen, is_member_pattern)) return rows;
    std::vector<std::string> paths;
    for (const field& column : rows.schema()) {
        if (!is_spread(column, chosen)) {
            paths.push_back(column.name);
            continue;
        }
        for (const field& member : column.children) {
            std::string path = column.name + '.' + member.name;
            if (std::ranges::count(rows.schema(), path, &field::name) == 0) paths.push_back(std::move(path));
        }
    }
    return rows.select(paths);
}

schema with_members_spread(const schema& columns, std::span<const std::string> chosen) {
    if (std::ranges::none_of(chosen, is_member_pattern)) return columns;
    column_arena arena{column_arena::use::streaming};
    const batch no_rows{table_builder{std::make_shared<const schema>(columns)}.finish(0, arena)};
    return with_members_spread(no_rows, chosen).schema();
}

table with_members_spread(table whole, std::span<const std::string> chosen) {
    if (std::ranges::none_of(chosen, is_member_pattern)) return whole;
    std::vector<batch> parts;
    parts.reserve(whole.batches().size());
    for (const batch& each : whole.batches()) parts.push_back(with_members_spread(each, chosen));
    return {with_members_spread(whole.schema(), chosen), std::move(parts), whole.notices()};
}

} // namespace millrace::detail
