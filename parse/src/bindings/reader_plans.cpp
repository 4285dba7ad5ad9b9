// This file has the calls that make, merge and return a reader's plan.

#include "bindings/reader.hpp"

namespace millrace::detail {
namespace {

task<void> inspect_for_caller(std::shared_ptr<reader_call> call, source from, table_options options) {
    call->plan = co_await inspect(std::move(from), std::move(options));
}

} // namespace
} // namespace millrace::detail

int millrace_inspect(millrace_reader* reader) {
    using namespace millrace::detail;
    return reader->guarded([&] {
        const auto done = run_call(*reader, reader_call::kind::inspect, [&](auto call) {
            return inspect_for_caller(std::move(call), reader->take_source(), reader->options_with_hooks());
        });
        if (!done) return millrace_pending;
        reader->plan = done->plan;
        return millrace_ok;
    });
}

int millrace_merge_plan(millrace_reader* reader, const char* json) {
    return reader->guarded([&] {
        reader->plan = merge(reader->plan, millrace::scan_plan::from_json(json));
        return millrace_ok;
    });
}

const char* millrace_plan(millrace_reader* reader) try {
    reader->last_text = reader->plan.to_json();
    return reader->last_text.c_str();
} catch (const std::bad_alloc&) {
    return nullptr;
}
