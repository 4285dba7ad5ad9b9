#include "formats/column_names.hpp"

#include "formats/member_patterns.hpp"
#include "formats/row_maker.hpp"

namespace millrace::detail {

std::vector<std::string> allowed_columns(const table_options& options) {
    if (options.unknown_columns == unknown_columns::ignore) return {};
    if (!options.columns.empty()) return options.columns;
    std::vector<std::string> names;
    for (const field& given : options.schema) names.push_back(given.name);
    return names;
}

std::string about_unknown(std::string_view noun, std::string_view name, const reporter& report) {
    return concat("the ", noun, ' ', in_quotes(name), " is unknown; correct its spelling, or ",
                  report.set("unknown_columns", "ignore"));
}

void check_column_names(const schema& header, const table_options& options, place where, const reporter& report) {
    if (const std::vector<std::string> allowed = allowed_columns(options); !allowed.empty()) {
        std::vector<bool> is_named(header.size());
        for (const std::string& name : allowed) {
            if (const auto found = header.find(name)) is_named[*found] = true;
            for (std::size_t at = 0; struct_named_by(name) && at < header.size(); ++at)
                is_named[at] = is_named[at] || fits_member_pattern(header[at].name + '.', name);
        }
        const auto unknown = static_cast<std::size_t>(std::ranges::find(is_named, false) - is_named.begin());
        if (unknown != header.size())
            throw report.error(fault_kind::header, where, about_unknown("column", header[unknown].name, report));
    }
    if (!options.row_maker) return;
    for (const std::string& name : options.row_maker->needed_columns()) {
        if (header.find(name)) continue;
        throw report.error(fault_kind::header, where,
                           concat("no single column is named ", in_quotes(name), "; the columns are ",
                                  list_names(header), "; if it may be absent, make its member a std::optional"));
    }
}

} // namespace millrace::detail
