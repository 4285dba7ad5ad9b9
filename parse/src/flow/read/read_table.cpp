#include "flow/read/plan_data.hpp"
#include "flow/read/table_reader.hpp"

#include <millrace/parse/read/read_table.hpp>

namespace millrace {

async_generator<batch> read_batches(source from, table_options options) {
    return detail::generate<batch, detail::table_reader>(std::move(from), std::move(options));
}

task<table> read_table(source from, table_options options) {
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
