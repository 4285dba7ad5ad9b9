#include "table/batch_data.hpp"
#include "text/messages.hpp"

#include <millrace/parse/table/table.hpp>

namespace millrace {

void detail::require_schema(const batch& rows, const schema& wanted) {
    const schema& held = rows.schema();
    const auto [found, expected] = std::ranges::mismatch(held, wanted);
    if (found == held.end() && expected == wanted.end()) return;
    const auto describe = [](auto at, const schema& columns) {
        return at == columns.end() ? "nothing" : concat(in_quotes(at->name), " of type ", printable(at->type_name()));
    };
    throw usage_error{concat("a batch has another schema: as column ", found - held.begin() + 1, " it has ",
                             describe(found, held), " instead of ", describe(expected, wanted))};
}

table::table(millrace::schema columns, std::vector<batch> parts, std::vector<std::string> remarks)
    : schema_{std::move(columns)}, batches_{std::move(parts)}, notices_{std::move(remarks)} {
    const millrace::schema* checked = nullptr; // The batches of one read share their schema.
    for (const batch& each : batches_) {
        if (std::exchange(checked, &each.schema()) != &each.schema()) detail::require_schema(each, schema_);
    }
}

} // namespace millrace
