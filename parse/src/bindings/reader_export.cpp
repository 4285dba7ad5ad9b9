// This file exports a reader as an Arrow stream.

#include "bindings/reader.hpp"

#include <millrace/parse/table/arrow.hpp>

#include <cerrno>

namespace millrace::detail {
namespace {

task<std::optional<batch>> next_of(async_generator<batch>& batches) { co_return co_await batches.next(); }

/// Lets millrace_cancel reach a stream, whose own waits know nothing of it.
async_generator<batch> until_stopped(async_generator<batch> batches, std::stop_token stop) {
    for (;;) {
        const job<std::optional<batch>> step = spawn(next_of(batches), stop);
        std::optional<batch> rows = co_await step;
        if (!rows) co_return;
        co_yield std::move(*rows);
    }
}

/// A stream whose batches come from the workers of one process. A forked child would wait for them for ever.
struct stream_of_process {
    static stream_of_process& of(ArrowArrayStream* outer) noexcept {
        return *static_cast<stream_of_process*>(outer->private_data);
    }
    [[nodiscard]] bool is_ours() const noexcept { return process == this_process(); }

    static int get_schema(ArrowArrayStream* outer, ArrowSchema* out) noexcept {
        return of(outer).inner.get_schema(&of(outer).inner, out);
    }
    static int get_next(ArrowArrayStream* outer, ArrowArray* out) noexcept {
        return of(outer).is_ours() ? of(outer).inner.get_next(&of(outer).inner, out) : EINVAL;
    }
    static const char* get_last_error(ArrowArrayStream* outer) noexcept {
        return of(outer).is_ours() ? of(outer).inner.get_last_error(&of(outer).inner) : read_belongs_to_parent;
    }
    static void release(ArrowArrayStream* outer) noexcept {
        const std::unique_ptr<stream_of_process> self{&of(outer)};
        if (self->is_ours()) self->inner.release(&self->inner);
        outer->release = nullptr;
    }

    ArrowArrayStream inner{};
    std::int64_t process = this_process();
};

ArrowArrayStream stream_new_read(millrace_reader& reader) {
    using guard = stream_of_process;
    auto guarded = std::make_unique<guard>();
    guarded->inner = to_arrow(reader.workers(), until_stopped(reader.take_batches(), reader.stop.get_token()));
    return {guard::get_schema, guard::get_next, guard::get_last_error, guard::release, guarded.release()};
}

} // namespace
} // namespace millrace::detail

int millrace_export_views(millrace_reader* reader, ArrowArrayStream* stream) {
    return reader->guarded([&] {
        if (!reader->loaded) throw millrace::usage_error{"this reader has loaded no table"};
        *stream = millrace::detail::shared_context(reader->settings.runtime)
                      .block_on(millrace::to_arrow_views(*reader->loaded));
        return millrace_ok;
    });
}

int millrace_export(millrace_reader* reader, ArrowArrayStream* stream) {
    return reader->guarded([&] {
        *stream = reader->loaded ? millrace::to_arrow(*reader->loaded) : millrace::detail::stream_new_read(*reader);
        return millrace_ok;
    });
}
