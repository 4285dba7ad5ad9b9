#include "flow/read/budget.hpp"

#include <millrace/io/io_error.hpp>

namespace millrace::detail {
namespace {

// With its index and columns, a chunk of this size fits a worker's second-level cache.
constexpr std::size_t usual_chunk_bytes = std::size_t{256} << 10U;
// Handing a chunk in and delivering it is serial work, about a fortieth of all the work on a chunk of the usual size.
constexpr std::size_t most_lanes_for_usual_chunks = 32;
constexpr std::size_t smallest_useful_chunk_bytes = 4096;
constexpr std::size_t largest_chunk_bytes = std::size_t{64} << 20U;

constexpr std::size_t least_default_bytes = std::size_t{256} << 20U;
constexpr std::size_t default_bytes_a_worker = std::size_t{32} << 20U;

/// The part of the budget that is left to the inputs, for what they fetch or inflate ahead.
constexpr std::size_t ahead_share = 4;
constexpr std::size_t lanes_for_distant_inputs = 16;

} // namespace

budget::budget(const read_options& options, std::size_t workers, std::shared_ptr<memory_account> account) noexcept
    : options_{options}, account_{std::move(account)}, lanes_{workers},
      total_bytes_{options.memory_bytes != 0 ? options.memory_bytes
                                             : std::max(least_default_bytes, workers * default_bytes_a_worker)} {}

std::size_t budget::available_bytes() const noexcept {
    return std::min(total_bytes_, account_->scarce_bytes().value_or(total_bytes_));
}

void budget::expect_many(bool distant) noexcept {
    many_ = true;
    if (distant) lanes_ = std::max(lanes_, lanes_for_distant_inputs);
}

// The limit is well under the 256 descriptors that some systems allow a process.
std::size_t budget::most_open_inputs() const noexcept { return many_ ? std::min<std::size_t>(lanes_ + 1, 64) : 1; }

window_limits budget::window() const noexcept {
    // Running further ahead than this would only push bytes out of the caches. Inputs after the
    // first get half of the window, and each takes two slots besides those of its chunks.
    const std::size_t chunks = 4 * lanes_ + 4;
    return {many_ ? 4 * chunks : chunks, total_bytes_ - total_bytes_ / ahead_share};
}

inflate_limits budget::input_limits() const noexcept {
    return {.window_bytes = options_.max_zstd_window_bytes,
            .inflated_bytes = options_.max_inflated_bytes,
            .ahead_bytes = available_bytes() / ahead_share / most_open_inputs(),
            .account = account_.get()};
}

std::size_t budget::chunk_bytes(memory_needs needs, std::optional<std::uint64_t> text_bytes) const noexcept {
    const std::size_t affordable = std::max<std::size_t>(std::min(window().bytes, available_bytes()) / needs.growth, 1);
    if (options_.chunk_bytes != 0) return std::min({options_.chunk_bytes, affordable, largest_chunk_bytes});

    // A wide table needs enough rows in a batch to pay for each column's bookkeeping, but every lane needs chunks.
    std::size_t wanted = std::min(needs.row_bytes * 128, 8 * usual_chunk_bytes);
    if (lanes_ > most_lanes_for_usual_chunks) wanted = std::max(wanted, 2 * usual_chunk_bytes);
    if (text_bytes && !many_) wanted = std::min<std::uint64_t>(wanted, *text_bytes / (4 * lanes_));
    wanted = std::max(wanted, usual_chunk_bytes);

    const std::size_t reservations = (many_ ? 4 : 2) * lanes_;
    return std::min(wanted, std::max(affordable / reservations, std::min(affordable, smallest_useful_chunk_bytes)));
}

std::size_t budget::most_block_bytes(std::size_t text_bytes) const noexcept {
    // One record may exceed the budget. "1," in a list becomes eight bytes, in a buffer that grows by doubling.
    constexpr std::size_t most_honest_growth = 16;
    constexpr std::size_t always_allowed_bytes = std::size_t{32} << 20U;
    const std::size_t own_bytes = options_.memory_bytes != 0 ? total_bytes_ : account_->limit_bytes() / 4;
    return std::max({own_bytes, always_allowed_bytes, text_bytes * most_honest_growth});
}

parse_error budget::too_large(const reporter& report, std::size_t text_bytes, std::size_t most_bytes) {
    return {concat(report.input_name, ": ", text_bytes, " bytes of text would become more than ", most_bytes,
                   " bytes of columns, since absent values take room too; choose some with ", report.option("columns"),
                   ", give a nested column the type json, or raise ", report.option("memory_bytes")),
            fault_kind::limit,
            0,
            0,
            0,
            report.input_path};
}

std::exception_ptr out_of_budget(const reporter& report, const memory_account& account) {
    return std::make_exception_ptr(
        io_error{std::make_error_code(std::errc::not_enough_memory),
                 {},
                 concat(report.input_name, ": the read was ended, since it held more than its share of the context's ",
                        account.limit_bytes(),
                        " bytes while other reads needed them; raise the context's memory_bytes to allow more")});
}

} // namespace millrace::detail
