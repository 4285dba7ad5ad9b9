#pragma once

#include <millrace/parse/read/position.hpp>

#include <cstdint>
#include <optional>
#include <vector>

namespace millrace::detail {

/// A segment that has not been given its visible name yet.
struct hidden_segment {
    std::string name; ///< The visible one.
    std::uint64_t bytes = 0;
    bool is_finished = false; ///< It has its ending, and may have been renamed since.
};

/// All that a commit makes durable, besides the bytes that it counts.
struct segment_state {
    segment_state() noexcept {} // NOLINT(modernize-use-equals-default): no aggregate, for g++ 12

    [[nodiscard]] std::string to_string() const;
    /// Throws usage_error.
    static segment_state from_string(std::string_view text);

    position reached;
    std::uint64_t next_number = 1;
    std::string rejects_path; ///< From the folder, in UTF-8. Empty once the writer has been closed.
    std::uint64_t rejects_bytes = 0;
    std::vector<hidden_segment> segments; ///< Only the last may be unfinished.
};

/// "part-00000012.jsonl".
std::string segment_name(std::uint64_t number, std::string_view extension);
/// Nothing for any other name.
std::optional<std::uint64_t> segment_number(std::string_view name) noexcept;

} // namespace millrace::detail
