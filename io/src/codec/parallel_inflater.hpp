#pragma once

#include "codec/run_cutter.hpp"
#include "source/work_ahead.hpp"

#include <millrace/runtime/detail/ordered_window.hpp>

#include <vector>

namespace millrace::detail {

/// Holds a run, and what it inflates to.
struct member_run : packed_run {
    std::unique_ptr<codec> inflater;
    scratch_bytes memory;
    std::optional<std::span<std::byte>> text; ///< Nothing if the members were not found, or did not inflate.
};

/// Inflates ahead of a reader on all workers, as far as the stored bytes can be cut without inflating them.
/// One lane cuts the stored bytes into runs, and launches a lane for each.
///
/// This class reports no fault of the stream. It ends before the first run that has a fault, and the serial inflater
/// goes on from the start of that member, so that an error does not depend on the number of workers.
class parallel_inflater final : public ordered_window<std::unique_ptr<member_run>> {
public:
    /// Returns null if inflating in parallel could gain nothing.
    static std::shared_ptr<parallel_inflater> make(std::shared_ptr<input> stored, const codec_format& format,
                                                   inflate_limits limits);

    parallel_inflater(std::shared_ptr<input> stored, const codec_format& format, inflate_limits limits);

    /// Returns zero once the parallel inflater has ended.
    task<std::size_t> read(std::span<std::byte> into);

    [[nodiscard]] bool has_ended() const noexcept { return has_ended_; }
    /// Returns codec::lacks_closing_member() for the last run that was read.
    [[nodiscard]] bool lacks_closing_member() const noexcept { return lacks_closing_member_; }
    /// Returns the start of the run that is being read.
    [[nodiscard]] std::uint64_t stored_position() const noexcept { return position_; }
    /// Once the parallel inflater has ended, these return where the serial inflater starts, and how many bytes of the
    /// text from there have been read.
    [[nodiscard]] std::uint64_t member_offset() const noexcept { return member_offset_; }
    [[nodiscard]] std::uint64_t member_text_read() const noexcept { return member_text_read_; }

private:
    task<void> cut_runs();
    task<void> inflate_run(std::unique_ptr<member_run> run, ticket place);
    std::unique_ptr<member_run> take_spare();
    task<void> advance();

    std::shared_ptr<input> stored_;
    const codec_format& format_;
    inflate_limits inflate_limits_;
    scheduler& owner_ = current_scheduler();

    /// Guarded by the lock. The spare runs' memory is mapped and cached.
    std::vector<std::unique_ptr<member_run>> spares_;

    std::unique_ptr<run_cutter> cutter_; ///< Only the cutting lane uses the cutter.

    // Only the reader uses the members below.
    std::unique_ptr<member_run> current_;
    std::span<std::byte> unread_;
    std::uint64_t position_ = 0;
    std::uint64_t member_offset_ = 0;
    std::uint64_t member_text_read_ = 0;
    bool has_started_ = false;
    bool has_ended_ = false;
    bool lacks_closing_member_ = false;
};

} // namespace millrace::detail
