#include "table/arrow_export.hpp"
#include "table/batch_data.hpp"
#include "text/messages.hpp"

#include <millrace/io/io_error.hpp>
#include <millrace/parse/table/arrow.hpp>
#include <millrace/runtime/async_semaphore.hpp>
#include <millrace/runtime/parallel.hpp>
#include <millrace/runtime/this_task.hpp>

#include <cerrno>

namespace millrace {
namespace {

using detail::arrow_strings;

struct stream_owner {
    schema columns;
    arrow_strings strings;
    std::function<ArrowArray()> next; ///< At the end, this returns a released array.
    std::exception_ptr failure;
    const char* message = nullptr;
    int code = 0;

    /// A failure is remembered, so that a receiver which asks again never mistakes it for the end.
    template <class Step>
    static int guarded(ArrowArrayStream* stream, Step step) noexcept {
        stream_owner& self = *static_cast<stream_owner*>(stream->private_data);
        const auto fail = [&](int number, const char* why) {
            self.failure = std::current_exception(); // Keeps the message alive.
            self.code = number;
            self.message = why;
        };
        try {
            if (self.code == 0) step(self);
        } catch (const std::bad_alloc& cause) {
            fail(ENOMEM, cause.what());
        } catch (const io_error& cause) {
            fail(EIO, cause.what());
        } catch (const std::exception& cause) {
            fail(EINVAL, cause.what());
        } catch (...) {
            fail(EINVAL, "an error of an unknown type");
        }
        return self.code;
    }
};

void check_exportable(std::span<const field> fields) {
    for (const field& each : fields) {
        if (each.name.find('\0') != std::string::npos)
            throw usage_error{"Arrow cannot take the column name " + detail::in_quotes(each.name) +
                              ", which holds a NUL; check the encoding"};
        check_exportable(each.children);
    }
}

ArrowArrayStream export_stream(const schema& columns, arrow_strings strings, std::function<ArrowArray()> next) {
    check_exportable(columns);
    return {
        [](ArrowArrayStream* stream, ArrowSchema* out) {
            return stream_owner::guarded(
                stream, [&](stream_owner& self) { *out = detail::export_schema(self.columns, self.strings); });
        },
        [](ArrowArrayStream* stream, ArrowArray* out) {
            return stream_owner::guarded(stream, [&](stream_owner& self) { *out = self.next(); });
        },
        [](ArrowArrayStream* stream) { return static_cast<stream_owner*>(stream->private_data)->message; },
        detail::release_as<stream_owner>,
        new stream_owner{columns, strings, std::move(next), nullptr},
    };
}

class blocking_batches {
public:
    blocking_batches(executor& on, async_generator<batch> batches)
        : on_{on}, batches_{std::move(batches)}, first_{on.block_on(batches_.next())},
          on_lives_{on.spawn(wait_for_cancel())} {}
    blocking_batches(const blocking_batches&) = delete;
    ~blocking_batches() { on_lives_.cancel(); }

    [[nodiscard]] schema columns() const { return first_ ? first_->schema() : schema{}; }

    std::optional<batch> next() {
        if (first_) return std::exchange(first_, std::nullopt);
        if (on_lives_.done()) throw usage_error{"the context of this stream has been shut down"};
        return on_.block_on(batches_.next());
    }

private:
    static task<void> wait_for_cancel() {
        async_semaphore never{0};
        co_await never.acquire();
    }

    executor& on_;
    async_generator<batch> batches_;
    std::optional<batch> first_;
    job<void> on_lives_; ///< The executor's shutdown ends this job.
};

} // namespace

ArrowArrayStream to_arrow(const table& whole) {
    return export_stream(
        whole.schema(), arrow_strings::offsets, [batches = whole.batches(), given = std::size_t{0}]() mutable {
            return given < batches.size() ? detail::export_batch(std::exchange(batches[given++], {})) : ArrowArray{};
        });
}

task<ArrowArrayStream> to_arrow_views(table whole) {
    const auto made = std::make_shared<detail::exported_children<ArrowArray>>(whole.batches().size());
    const auto make = [&](std::size_t first, std::size_t end) {
        detail::column_arena arena{detail::column_arena::use::keeping};
        for (std::size_t index = first; index < end; ++index)
            made->children[index] = detail::export_batch(whole.batches()[index], &arena);
    };
    const detail::scope& home = co_await detail::current_scope{};
    const std::size_t batches_for_each = made->children.size() / worker_count(home.owner()) + 1;
    co_await parallel_for_ranges(made->children.size(), batches_for_each, make);
    co_return export_stream(whole.schema(), arrow_strings::views, [made, given = std::size_t{0}]() mutable {
        return given < made->children.size() ? std::exchange(made->children[given++], {}) : ArrowArray{};
    });
}

ArrowArrayStream to_arrow(executor& on, async_generator<batch> batches) {
    const auto reader = std::make_shared<blocking_batches>(on, std::move(batches));
    return export_stream(reader->columns(), arrow_strings::offsets, [reader, columns = reader->columns()] {
        const std::optional<batch> rows = reader->next();
        if (!rows) return ArrowArray{};
        detail::require_schema(*rows, columns);
        return detail::export_batch(*rows);
    });
}

} // namespace millrace
