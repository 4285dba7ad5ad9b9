#pragma once

#include "codec/codec.hpp"

#include <vector>

namespace millrace::detail {

/// Holds compressed bytes that inflate without what comes before them.
struct packed_run {
    std::vector<std::byte> packed;   ///< Holds whole members. Empty if no more can be cut.
    std::uint64_t offset = 0;        ///< Where the run starts in the stored bytes.
    std::uint64_t member_offset = 0; ///< The last place up to `offset` at which a serial inflater can start.
    std::size_t most_inflated_bytes = 0;
    std::size_t likely_bytes = 0; ///< The memory that inflating the run is expected to take.
    std::size_t step_bytes = 0;   ///< This many bytes are inflated at a time, to hold a worker only briefly.
};

/// Cuts the stored bytes of one input into runs, in order, without inflating them. A cutter reports no fault of the
/// stream: it stops at a fault, and at anything else that it cannot cut.
class run_cutter {
public:
    run_cutter() = default;
    run_cutter(const run_cutter&) = delete;
    run_cutter& operator=(const run_cutter&) = delete;
    virtual ~run_cutter() = default;

    virtual task<void> cut(input& stored, packed_run& run) = 0;

    /// At least this many bytes are read at a time. No smaller input is worth cutting.
    static constexpr std::size_t step_bytes = std::size_t{64} << 10U;
};

using member_measurer = member_extent(std::span<const std::byte> start);

/// Makes a cutter for a format whose members can be measured. No run has or inflates to more than `most_bytes`.
std::unique_ptr<run_cutter> make_member_cutter(member_measurer& measure, std::size_t most_bytes);

/// Makes each block of a bzip2 stream a run of its own.
std::unique_ptr<run_cutter> make_bzip2_cutter(std::size_t most_bytes);

} // namespace millrace::detail
