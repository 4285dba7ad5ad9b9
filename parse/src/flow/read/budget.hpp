#pragma once

#include "formats/format.hpp"
#include "memory/charging.hpp"

#include <millrace/io/detail/input.hpp>
#include <millrace/runtime/detail/ordered_window.hpp>

namespace millrace::detail {

/// Returns the error for a read that has to stop because the executor's memory budget is used up.
std::exception_ptr out_of_budget(const reporter& report, const memory_account& account);

/// Shares out one read's `memory_bytes`, or less while its executor's budget is scarce. While a chunk is worked on, the
/// most that it can grow to is reserved, and chunks are made small enough that every lane can hold such a reservation.
/// Once a chunk is converted, the read is charged what the chunk really holds.
class budget {
public:
    budget(const read_options& options, std::size_t workers, std::shared_ptr<memory_account> account) noexcept;

    /// Call this when the source turns out to be several inputs. Opening a `distant` input is mostly waiting.
    void expect_many(bool distant) noexcept;

    [[nodiscard]] std::size_t lanes() const noexcept { return lanes_; }
    [[nodiscard]] std::size_t most_open_inputs() const noexcept;

    [[nodiscard]] window_limits window() const noexcept;
    /// Returns the limits for a single input.
    [[nodiscard]] inflate_limits input_limits() const noexcept;

    /// Chooses the chunk size for a text of `text_bytes`, if that size is known.
    [[nodiscard]] std::size_t chunk_bytes(memory_needs needs, std::optional<std::uint64_t> text_bytes) const noexcept;

    /// The most that the conversion of a block may allocate. A plan's estimate can be far too low, as when a row
    /// has many empty items, each of which takes room for every member.
    [[nodiscard]] std::size_t most_block_bytes(std::size_t text_bytes) const noexcept;

    /// Runs the conversion of a block, and charges it to the read. Throws parse_error past most_block_bytes(), and
    /// io_error if the executor's budget ends the read.
    template <std::invocable Convert>
    std::invoke_result_t<Convert> convert_within_limit(const reporter& report, std::size_t text_bytes,
                                                       Convert convert) const {
        const std::size_t most_bytes = most_block_bytes(text_bytes);
        try {
            const charging charged{account_, most_bytes};
            return convert();
        } catch (const memory_refused& refusal) {
            if (refusal.by_shared_budget) std::rethrow_exception(out_of_budget(report, *account_));
            throw too_large(report, text_bytes, most_bytes);
        }
    }

    /// What is assumed of an input until it has been planned.
    static constexpr memory_needs unplanned{16, 0};

private:
    static parse_error too_large(const reporter& report, std::size_t text_bytes, std::size_t most_bytes);
    [[nodiscard]] std::size_t available_bytes() const noexcept;

    const read_options& options_;
    std::shared_ptr<memory_account> account_;
    std::size_t lanes_;
    std::size_t total_bytes_;
    bool many_ = false;
};

} // namespace millrace::detail
