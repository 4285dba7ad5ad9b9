#pragma once

#include <millrace/io/detail/input.hpp>

#include <exception>

namespace millrace::detail {

/// Wraps an input whose first bytes have been read for inspection, and returns those bytes again.
class peeked_input final : public input {
public:
    /// Reads enough bytes to tell what kind of file the input is.
    static task<std::unique_ptr<peeked_input>> peek(std::unique_ptr<input> stored);

    /// Returns an input with the same bytes, which is the wrapped input itself if the wrapper has nothing to add.
    static std::unique_ptr<input> unwrap(std::unique_ptr<peeked_input> peeked) noexcept;

    explicit peeked_input(std::unique_ptr<input> stored);

    [[nodiscard]] std::string_view start() const noexcept { return start_; }

    task<std::size_t> read(std::uint64_t offset, std::span<std::byte> into) override;
    void stop_at(std::uint64_t end) noexcept override { stored_->stop_at(end); }
    void abandon() noexcept override { stored_->abandon(); }
    task<void> close() override { return stored_->close(); }
    [[nodiscard]] std::uint64_t stored_position(std::uint64_t delivered) const noexcept override {
        return stored_->stored_position(delivered);
    }

private:
    task<void> take_start();

    std::unique_ptr<input> stored_;
    std::string start_;
    bool ended_ = false;
    std::exception_ptr failure_; ///< Thrown only after the bytes before it have been read.
};

/// Reads from `offset` in an input with or without a size. Zero means the end.
task<std::size_t> read_on(input& from, std::uint64_t offset, std::span<std::byte> into);

/// Awaits `work`. If the work fails, nobody else will get `opened`, so its read-ahead is waited for here.
template <task_value T>
task<T> close_on_failure(input& opened, task<T> work) {
    std::exception_ptr failure;
    try {
        co_return co_await work;
    } catch (...) {
        failure = std::current_exception();
    }
    co_await opened.close();
    std::rethrow_exception(failure);
}

} // namespace millrace::detail
