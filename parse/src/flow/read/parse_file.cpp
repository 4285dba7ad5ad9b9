#include "flow/read/text_reader.hpp"

#include <millrace/parse/read/parse_file.hpp>
#include <millrace/runtime/this_task.hpp>

namespace millrace {
namespace detail {

struct parse_record {
    template <class Change>
    void update(Change change) {
        const std::lock_guard guard{mutex};
        change(status);
    }
    void enter(parse_state state) {
        update([&](parse_status& now) { now.state = state; });
    }
    template <class Call>
    void time(std::chrono::nanoseconds parse_status::* total, Call call) {
        const auto began = std::chrono::steady_clock::now();
        call();
        update([&](parse_status& now) { now.*total += std::chrono::steady_clock::now() - began; });
    }

    std::mutex mutex;
    parse_status status;
    std::shared_ptr<flow_meter> meter = std::make_shared<flow_meter>();
};

namespace {

template <class Reader>
task<void> feed_parser(Reader& reader, source from, const parser_calls& parser, parse_record& record) {
    if (parser.clear) record.time(&parse_status::parse_time, parser.clear);
    co_await reader.open(std::move(from));
    for (bool wanted = true; wanted;) {
        const auto lines = co_await reader.next();
        if (!lines) break;
        record.time(&parse_status::parse_time, [&] { wanted = parser.parse_lines(*lines); });
        co_await yield();
    }
}

} // namespace

task<void> run_parser(source from, parser_calls parser, read_options options, parse_monitor watched) {
    parse_record& record = *watched.record_;
    record.update([&](parse_status& now) {
        now = {};
        now.state = parse_state::parsing;
        for (auto& total : record.meter->nanoseconds) total = 0;
    });
    try {
        options.on_progress = [&record, own = std::move(options.on_progress)](const progress& done) {
            record.update([&](parse_status& now) { now.progress = done; });
            if (own) own(done);
        };
        if (is_followed(from)) {
            following<line_block, text_reader<line_block>, read_options> reader{options};
            co_await then_close(feed_parser(reader, std::move(from), parser, record), reader.close());
        } else {
            text_reader<line_block> reader{options, record.meter};
            co_await then_close(feed_parser(reader, std::move(from), parser, record), reader.close());
        }
        record.enter(parse_state::finishing);
        if (parser.finish) record.time(&parse_status::finish_time, parser.finish);
        record.enter(parse_state::done);
    } catch (const cancelled&) {
        record.enter(parse_state::cancelled);
        throw;
    } catch (...) {
        record.enter(parse_state::failed);
        throw;
    }
}

} // namespace detail

parse_monitor::parse_monitor() : record_{std::make_shared<detail::parse_record>()} {}

parse_status parse_monitor::status() const {
    using detail::phase;
    const std::lock_guard guard{record_->mutex};
    const detail::flow_meter& meter = *record_->meter;
    parse_status now = record_->status;
    now.read_time = meter.time_in(phase::plan) + meter.time_in(phase::read);
    now.decode_time = meter.time_in(phase::decode);
    now.split_time = meter.time_in(phase::scan) + meter.time_in(phase::stitch) + meter.time_in(phase::convert);
    return now;
}

} // namespace millrace
