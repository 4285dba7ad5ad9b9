#pragma once

#include "formats/chunk.hpp"

#include <optional>

namespace millrace::detail {

/// The start of a text, cut at a place that does not depend on how it was read. It is padded like a chunk.
struct text_prefix {
    std::string_view text;
    text_origin origin;
    bool whole = false; ///< Nothing follows, unless it is the fault below.
    std::string undecodable;
    std::exception_ptr failure;
};

/// What has been read of an input while it is planned. A planner looks at the text and skips what is not data. A look
/// fails if its text has not been read yet. The planner then returns, and is called again once that look can succeed.
class preview {
public:
    /// The text up to `lines` line ends or `bytes` bytes, whichever comes first. Nothing if that has not
    /// been read yet. Valid until the planner returns.
    std::optional<text_prefix> look(std::uint64_t lines, std::size_t bytes);

    /// Drops the start of what was looked at.
    void skip(std::size_t bytes) noexcept;

    /// Drops the input's first `lines` lines. False if they have not all been read yet.
    bool skip_lines(std::uint64_t lines);

    [[nodiscard]] text_origin origin() const noexcept { return origin_; }

    // The following members are for the code that reads the input.

    /// Whether the last look would still fail.
    bool wants_more() noexcept;
    void add(chunk piece);

    /// What has not been skipped.
    [[nodiscard]] chunk& rest() noexcept { return rest_; }
    /// Drops all the text, to go on from somewhere else.
    void jump_to(text_origin elsewhere) noexcept;
    /// Takes the line's number and the splitter's state from a read that has been here before.
    void renumber(std::uint64_t line, std::uint64_t splitter_state) noexcept {
        origin_.at.line = line;
        origin_.splitter_state = splitter_state;
    }

private:
    /// The last look. A repeated look continues where the last stopped, so a text that trickles in is walked once.
    struct walk {
        std::uint64_t lines_left = 0;
        std::size_t most_bytes = 0;
        std::size_t bytes = 0;

        [[nodiscard]] bool has_arrived() const noexcept { return lines_left == 0 || bytes == most_bytes; }
    };

    chunk rest_{{}, text_buffer{0, 0}};
    text_origin origin_;
    walk walk_;
};

} // namespace millrace::detail
