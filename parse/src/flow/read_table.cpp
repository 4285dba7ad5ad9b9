#include "flow/batch_reader.hpp"

#include <millrace/parse/read/read_table.hpp>

namespace millrace {
namespace {

// After the first misfit the pass goes on only to find the others, so one more pass usually settles all.
task<void> collect(detail::table_pass& pass, source from, std::vector<batch>& batches) {
    co_await pass.open(std::move(from));
    while (const auto part = co_await pass.next()) {
        batches.emplace_back(part->batch);
        if (pass.must_repeat()) batches.clear();
    }
}

} // namespace

async_generator<batch> read_batches(source from, table_options options) {
    return detail::generate<batch, detail::batch_reader>(std::move(from), std::move(options));
}

task<table> read_table(source from, table_options options) {
    detail::table_pass::settings how;
    how.memory = detail::column_arena::use::keeping;
    how.widens = true;
    for (;;) {
        detail::table_pass pass{options, how};
        std::vector<batch> batches;
        co_await detail::then_close(collect(pass, from, batches), pass);
        how.widened = pass.widened();
        if (pass.must_repeat()) continue;
        std::vector<std::string> notices = pass.take_notices();
        if (options.on_notice) std::ranges::for_each(notices, std::ref(options.on_notice));
        co_return table{pass.described(), std::move(batches), std::move(notices)};
    }
}

} // namespace millrace
