#pragma once

#include <millrace/io/detail/input.hpp>

#include <exception>

namespace millrace::detail {

/// An input whose first bytes have been taken to look at, and are given again.
class peeked_input final : public input {
public:
    /// Takes enough to tell what kind of file it is.
    static task<std::unique_ptr<peeked_input>> peek(std::unique_ptr<input> stored);

    /// The same bytes, without this object in between if it has nothing to add.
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
    std::exception_ptr failure_; ///< Waits until the bytes before it have been read.
};

/// Reads on in an input of either kind. Zero means the end.
task<std::size_t> read_on(input& from, std::uint64_t offset, std::span<std::byte> into);

/// Awaits `work`. If that fails, nobody else will get `opened`, so what it runs ahead is waited for here.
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
