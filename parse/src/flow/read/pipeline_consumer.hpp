#pragma once

#include "flow/read/pipeline.hpp"
#include "flow/resume/following.hpp"

#include <millrace/io/source.hpp>
#include <millrace/runtime/async_generator.hpp>

namespace millrace::detail {

/// The consumer's end of a pipeline. Its destructor stops the pipeline without waiting.
template <flow_product Product>
class pipeline_consumer {
public:
    /// The options must outlive this object.
    explicit pipeline_consumer(const read_options& options, std::shared_ptr<flow_meter> meter = nullptr) noexcept
        : options_{options}, meter_{std::move(meter)} {}
    pipeline_consumer(const pipeline_consumer&) = delete;
    pipeline_consumer& operator=(const pipeline_consumer&) = delete;
    ~pipeline_consumer() {
        if (pipeline_) pipeline_->stop();
    }

    /// Starts a pass. A later pass must wait for close(), and reads the same source.
    void start(scheduler& owner, source from, std::unique_ptr<stage<Product>> steps) {
        pauses_on_ = calls_user_code(from) ? pause_on::cancel_of_next : pause_on::any_cancel;
        if (!files_) files_ = std::make_shared<source_files>(std::move(from));
        pipeline_ = std::make_shared<pipeline<Product>>(inputs_of(files_), options_, std::move(steps), owner, meter_);
        input_ = earlier_bytes_ = 0;
        if (!std::exchange(keeps_progress_, false)) done_ = {};
        positions_ = position_keeper{pipeline_->resumed().all()};
        pipeline_->start();
    }

    /// Returns the next product, or nothing at the end. A failure is thrown after the products that came before it.
    /// Under a generator, a cancel pauses the reader here, and the lanes go on.
    task<std::optional<Product>> next() {
        for (;;) {
            std::optional<delivery<Product>> part =
                co_await across_pauses([this] { return pipeline_->next(); }, pauses_on_);
            if (!part) {
                if (options_.on_notice && !files_->members.empty() && !std::exchange(has_told_missed_, true))
                    std::ranges::for_each(positions_.missed_files(), std::ref(options_.on_notice));
                co_return std::nullopt;
            }
            report_progress(*part);
            positions_.pass(part->where, part->place.count);
            if (part->product) co_return std::move(part->product);
        }
    }

    /// The next pass takes the place of this one, so the progress that it reports does not go back to the start.
    void keep_progress() noexcept { keeps_progress_ = true; }

    /// The positions of the current pass. The reader tells the keeper what becomes of each block.
    [[nodiscard]] position_keeper& positions() noexcept { return positions_; }
    /// The budget of the current pass, which is available from the first product until close().
    [[nodiscard]] const budget& limits() const noexcept { return pipeline_->limits(); }

    /// Stops the lanes and waits for them, even if the awaiter is cancelled. Awaiting the task needs no memory, so a
    /// caller that must not fail to close creates the task before start().
    task<void> close() {
        if (!pipeline_) co_return;
        co_await pipeline_->close();
        while (auto closing = pipeline_->take_closing()) co_await *closing;
        pipeline_.reset();
    }

private:
    // The sizes of many inputs are not known before the last has been opened.
    void report_progress(const delivery<Product>& part) {
        if (part.place.index > input_) earlier_bytes_ = done_.bytes_done;
        input_ = std::max(input_, part.place.index);
        done_.bytes_done = std::max(done_.bytes_done, earlier_bytes_ + part.done.bytes_done);
        if (part.done.bytes_total && input_ + 1 == part.place.count)
            done_.bytes_total = earlier_bytes_ + *part.done.bytes_total;
        if (options_.on_progress) options_.on_progress(done_);
    }

    const read_options& options_;
    std::shared_ptr<flow_meter> meter_;
    std::shared_ptr<source_files> files_;
    std::shared_ptr<pipeline<Product>> pipeline_;
    std::size_t input_ = 0;
    std::uint64_t earlier_bytes_ = 0;
    progress done_;
    position_keeper positions_;
    bool keeps_progress_ = false;
    bool has_told_missed_ = false;
    pause_on pauses_on_ = pause_on::any_cancel;
};

/// Runs `body`, and then runs `closing` whether or not `body` threw.
inline task<void> then_close(task<void> body, task<void> closing) {
    std::exception_ptr failure;
    try {
        co_await body;
    } catch (...) {
        failure = std::current_exception();
    }
    co_await closing;
    if (failure) std::rethrow_exception(failure);
}

/// The generator over a reader that has open(), next() and close().
template <std::movable Item, class Reader, std::derived_from<read_options> Options>
    requires std::constructible_from<Reader, const Options&>
async_generator<Item> generate_with(source from, Options options) {
    Reader reader{options};
    co_await allow_pauses{};
    task<void> closing = reader.close();
    std::exception_ptr failure;
    try {
        co_await reader.open(std::move(from));
        while (auto item = co_await reader.next()) co_yield std::move(*item);
    } catch (...) {
        failure = std::current_exception();
    }
    co_await closing;
    if (failure) std::rethrow_exception(failure);
}

/// The public generator. A followed source is read by one `Reader` after another.
template <std::movable Item, class Reader, std::derived_from<read_options> Options>
async_generator<Item> generate(source from, Options options) {
    if (is_followed(from))
        return generate_with<Item, following<Item, Reader, Options>>(std::move(from), std::move(options));
    return generate_with<Item, Reader>(std::move(from), std::move(options));
}

} // namespace millrace::detail
