#pragma once

#include <millrace/parse/read/position.hpp>

#include <cstdint>
#include <optional>
#include <vector>

namespace millrace::detail {

/// Describes a segment that has not been given its visible name yet.
struct hidden_segment {
    std::string name; ///< The name that the segment gets when it becomes visible.
    std::uint64_t bytes = 0;
    bool is_finished = false; ///< The segment has its ending, and may have been renamed since.
};

/// Holds all that a commit makes durable, besides the bytes that it counts.
struct segment_state {
    segment_state() noexcept {} // NOLINT(modernize-use-equals-default): no aggregate, for g++ 12

    [[nodiscard]] std::string to_string() const;
    /// Throws usage_error.
    static segment_state from_string(std::string_view text);

    position reached;
    std::uint64_t next_number = 1;
    std::string rejects_path; ///< Relative to the folder, in UTF-8. Empty once the writer has been closed.
    std::uint64_t rejects_bytes = 0;
    std::vector<hidden_segment> segments; ///< Only the last segment may be unfinished.
};

/// Returns a name such as "part-00000012.jsonl".
std::string segment_name(std::uint64_t number, std::string_view extension);
/// Returns the number in a segment's name, or nothing for any other name.
std::optional<std::uint64_t> segment_number(std::string_view name) noexcept;

} // namespace millrace::detail
