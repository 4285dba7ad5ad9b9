// This file has the calls that read. Each call is one job, which the caller either waits for or polls.

#include "bindings/reader.hpp"

#include <millrace/parse/read/split_points.hpp>
#include <millrace/parse/write/write_table.hpp>

namespace millrace::detail {
namespace {

void refuse_other_pending(const millrace_reader& reader, reader_call::kind which) {
    if (reader.call && reader.call->which != which) throw usage_error{"another call of this reader is still pending"};
}

} // namespace

std::shared_ptr<reader_call> run_call(millrace_reader& reader, reader_call::kind which, const call_maker& make) {
    context& workers = reader.workers();
    const bool blocks = reader.caller->hooks.wake == nullptr;
    if (!reader.call) {
        auto call = std::make_shared<reader_call>(which);
        reader.running = workers.spawn(make(call), reader.stop.get_token());
        reader.call = std::move(call);
        if (!blocks) {
            reader.running.on_done([caller = reader.caller](const result<void>&) {
                caller->unless_closed([&] { caller->hooks.wake(caller->hooks.user); });
            });
        }
    }
    refuse_other_pending(reader, which);
    if (!blocks && !reader.running.done()) return nullptr;
    auto call = std::exchange(reader.call, nullptr);
    const job<void> ended = std::exchange(reader.running, {});
    blocks ? workers.block_on(ended) : ended.get();
    return call;
}

namespace {

task<void> load_for_caller(std::shared_ptr<reader_call> call, source from, table_options options) {
    call->rows = co_await read_table(std::move(from), std::move(options));
}

task<void> collect_for_caller(std::shared_ptr<reader_call> call, async_generator<batch> batches) {
    std::vector<batch> parts;
    while (const std::optional<batch> rows = co_await batches.next()) parts.push_back(*rows);
    schema columns = parts.empty() ? schema{} : parts.front().schema();
    call->rows = table{std::move(columns), std::move(parts), {}};
}

task<void> step_for_caller(std::shared_ptr<reader_call> call, std::shared_ptr<async_generator<batch>> cursor) {
    const std::optional<batch> rows = co_await cursor->next();
    if (rows) call->rows = table{rows->schema(), {*rows}, {}};
}

task<void> split_for_caller(std::shared_ptr<reader_call> call, source from, std::size_t parts, table_options options) {
    call->points = co_await split_points(std::move(from), parts, std::move(options));
}

} // namespace
} // namespace millrace::detail

int millrace_load(millrace_reader* reader) {
    using namespace millrace::detail;
    return reader->guarded([&] {
        refuse_other_pending(*reader, reader_call::kind::load);
        reader->rejects.clear();
        reader->loaded.reset();
        const auto done = run_call(*reader, reader_call::kind::load, [&](auto call) {
            if (reader->imported) return collect_for_caller(std::move(call), reader->take_batches());
            return load_for_caller(std::move(call), reader->take_source(), reader->options_with_hooks());
        });
        if (!done) return millrace_pending;
        reader->hold(std::move(*done->rows));
        return millrace_ok;
    });
}

int millrace_next(millrace_reader* reader, millrace_reader** batch) {
    using namespace millrace::detail;
    *batch = nullptr;
    return reader->guarded([&] {
        if (reader->cursor_failure) std::rethrow_exception(reader->cursor_failure);
        refuse_other_pending(*reader, reader_call::kind::next); // This refusal is not a failure of the cursor.
        try {
            const auto done = run_call(*reader, reader_call::kind::next, [&](auto call) {
                using batches = millrace::async_generator<millrace::batch>;
                if (!reader->cursor) reader->cursor = std::make_shared<batches>(reader->take_batches());
                return step_for_caller(std::move(call), reader->cursor);
            });
            if (!done) return millrace_pending;
            if (!done->rows) return millrace_ok;
            *batch = millrace_reader::holding(std::move(*done->rows));
            (*batch)->settings.runtime = reader->settings.runtime;
            return millrace_ok;
        } catch (...) {
            // A generator that has thrown has ended, and a caller who asks again must not take that for the end.
            reader->cursor_failure = std::current_exception();
            throw;
        }
    });
}

int millrace_split(millrace_reader* reader, size_t parts, millrace_split_point* points) {
    using namespace millrace::detail;
    return reader->guarded([&] {
        refuse_other_pending(*reader, reader_call::kind::split);
        if (reader->call && reader->call->parts != parts)
            throw millrace::usage_error{"the pending split has other parts"};
        const auto done = run_call(*reader, reader_call::kind::split, [&](auto call) {
            call->parts = parts;
            return split_for_caller(std::move(call), reader->take_source(), parts, reader->options_with_hooks());
        });
        if (!done) return millrace_pending;
        for (const millrace::split_point& each : done->points) *points++ = {each.offset, each.line, each.text_offset};
        return millrace_ok;
    });
}

int millrace_write(millrace_reader* reader, const char* path) {
    using namespace millrace::detail;
    return reader->guarded([&] {
        refuse_other_pending(*reader, reader_call::kind::write);
        if (reader->call && reader->call->path != path)
            throw millrace::usage_error{"the pending write has another path"};
        const auto done = run_call(*reader, reader_call::kind::write, [&](const auto& call) {
            call->path = path;
            reader->output.allow_schema_change = reader->settings.options.allow_schema_change;
            if (reader->loaded) return millrace::write_table(path_from_utf8(path), *reader->loaded, reader->output);
            return millrace::write_batches(path_from_utf8(path), reader->take_batches(), reader->output);
        });
        return done ? millrace_ok : millrace_pending;
    });
}
