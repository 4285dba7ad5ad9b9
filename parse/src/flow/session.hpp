#pragma once

#include "flow/pipeline.hpp"

#include <millrace/io/source.hpp>
#include <millrace/runtime/async_generator.hpp>

namespace millrace::detail {

/// What every reader does first and last: open the source, get past the preamble, find the
/// delimiter, run a pipeline and stop it. Its destructor stops the pipeline without waiting.
class session {
public:
    enum class shape : std::uint8_t { lines, records, table };

    /// Throws usage_error for options that contradict each other. They must outlive the session.
    session(const read_options& options, shape kind, bool trims = false, char decimal = '.');
    session(const session&) = delete;
    session& operator=(const session&) = delete;
    ~session() { pipeline_->stop(); }

    task<void> open(source from);

    /// Between open() and start().
    [[nodiscard]] feed& text() const noexcept { return *pipeline_->text; }
    [[nodiscard]] const text_rules& rules() const noexcept { return pipeline_->rules; }
    void share_meter(std::shared_ptr<pipeline_meter> meter) noexcept { pipeline_->meter = std::move(meter); }

    /// `row_bytes` is the least that one row takes in memory, beyond its text. With `padded`, a row
    /// of one byte takes that much too.
    task<void> start(pipeline::stage step, std::size_t row_bytes = 0, bool padded = false);

    /// As pipeline::next(), and reports progress.
    task<std::shared_ptr<void>> next();

    task<void> close();

private:
    task<void> skip_preamble();
    task<void> choose_delimiter();

    const read_options& options_;
    shape shape_;
    char decimal_;
    std::shared_ptr<pipeline> pipeline_;
};

/// Runs `body`, then closes `reader` however that ended.
template <class Reader>
task<void> then_close(task<void> body, Reader& reader) {
    std::exception_ptr failure;
    try {
        co_await body;
    } catch (...) {
        failure = std::current_exception();
    }
    co_await reader.close();
    if (failure) std::rethrow_exception(failure);
}

/// The public generator over a reader that has open(), next() and close().
template <class Item, class Reader, class Options>
async_generator<Item> generate(source from, Options options) {
    Reader reader{options};
    std::exception_ptr failure;
    try {
        co_await reader.open(std::move(from));
        while (auto item = co_await reader.next()) co_yield std::move(*item);
    } catch (...) {
        failure = std::current_exception();
    }
    co_await reader.close();
    if (failure) std::rethrow_exception(failure);
}

} // namespace millrace::detail
