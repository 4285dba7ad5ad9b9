#include "flow/read/table_reader.hpp"
#include "flow/rows/row_collector.hpp"

#include <millrace/parse/read/read_rows.hpp>

namespace millrace::detail {
namespace {

template <class Reader>
task<void> collect_rows(Reader& reader, source from, const progress& done, row_collector& collector) {
    co_await reader.open(std::move(from));
    while (const std::optional<batch> made = co_await reader.next()) {
        if (row_vector* const structs = structs_of(*made)) collector.add(*structs, done);
    }
    while (collector.finish_some()) co_await yield();
}

} // namespace

task<void> read_all_rows(source from, table_options options, member_list members, row_vector& all) {
    options = options_for_rows(std::move(options), members, all);
    progress done;
    const auto tell_caller = std::move(options.on_progress);
    options.on_progress = [&](const progress& now) {
        done = now;
        if (tell_caller) tell_caller(now);
    };
    // Nobody has seen the rows yet, so the read can restart wherever read_table would.
    row_collector collector{all};
    options.on_restart = [&collector] { collector.start_over(); };
    if (is_followed(from)) {
        following<batch, table_reader, table_options> reader{options};
        co_return co_await then_close(collect_rows(reader, std::move(from), done, collector), reader.close());
    }
    table_reader reader{options};
    co_await then_close(collect_rows(reader, std::move(from), done, collector), reader.close());
}

} // namespace millrace::detail
