#include "flow/read/plan_data.hpp"
#include "flow/read/table_reader.hpp"
#include "table/table_builder.hpp"

#include <millrace/io/detail/follower.hpp>
#include <millrace/parse/read/read_table.hpp>

namespace millrace {
namespace {

/// A batch without rows that has these columns, and the position and the rejects of `report`.
batch report_with_columns(const batch& report, const schema& columns) {
    detail::column_arena arena{detail::column_arena::use::streaming};
    const auto none = detail::table_builder{std::make_shared<const schema>(columns)}.finish(0, arena);
    none->rejects.assign(report.rejects().begin(), report.rejects().end());
    none->position = report.position();
    return batch{none};
}

/// A follower cannot go back, so its table has the types of its first rows. The last batch has the position at which
/// the follower ended, which also covers the files that gave no rows.
task<table> read_followed_table(source from, table_options options) {
    options.allow_schema_change = false;
    std::vector<std::string> notices;
    options.on_notice = [&notices, own = std::move(options.on_notice)](const std::string& notice) {
        notices.push_back(notice);
        if (own) own(notice);
    };
    std::vector<batch> batches;
    schema columns;
    async_generator<batch> followed = read_batches(detail::with_idle_reports(from), std::move(options));
    while (const std::optional<batch> rows = co_await followed.next()) {
        if (columns.empty()) columns = rows->schema();
        if (!batches.empty() && batches.back().row_count() == 0 && batches.back().rejects().empty()) batches.pop_back();
        batches.push_back(*rows);
    }
    for (batch& each : batches) {
        if (each.column_count() == 0) each = report_with_columns(each, columns);
    }
    co_return table{std::move(columns), std::move(batches), std::move(notices)};
}

} // namespace

async_generator<batch> read_batches(source from, table_options options) {
    return detail::generate<batch, detail::table_reader>(std::move(from), std::move(options));
}

task<table> read_table(source from, table_options options) {
    if (detail::is_followed(from)) co_return co_await read_followed_table(std::move(from), std::move(options));
    detail::table_reader reader{options};
    table whole;
    co_await detail::then_close(reader.read_all(std::move(from), whole), reader.close());
    if (options.on_notice) std::ranges::for_each(whole.notices(), std::ref(options.on_notice));
    co_return whole;
}

task<scan_plan> inspect(source from, table_options options) {
    detail::table_reader reader{options};
    co_await detail::then_close(reader.inspect(std::move(from)), reader.close());
    if (options.plan) co_return *options.plan;
    co_return detail::plan_data{*reader.learned(), detail::planned_options(options)}.to_plan();
}

} // namespace millrace
