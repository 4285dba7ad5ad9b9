#pragma once

#include <millrace/io/compression.hpp>
#include <millrace/runtime/task.hpp>

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace millrace::detail {

struct output_options {
    bool append = false;
    bool sync = true;
    /// What the caller compresses its bytes with, which a file that is appended to must match.
    compression packing = compression::none;
};

/// An opened sink. Its calls come one at a time, from any worker: writes, and then commit or abandon.
class MILLRACE_API output {
public:
    output() = default;
    output(const output&) = delete;
    output& operator=(const output&) = delete;
    /// Abandons, if that is still to do, but may block the worker.
    virtual ~output() = default;

    virtual task<void> write(std::string_view bytes) = 0;

    /// Makes the file appear. If it throws, cancelled included, the old file is as it was.
    virtual task<void> commit() = 0;

    /// Removes what was written to a file, even if the awaiter is cancelled. It may follow a failed commit.
    virtual task<void> abandon();

    bool all_or_nothing = false; ///< Nobody sees a byte before the commit.
    /// When appending to a file that holds any text: its last byte after inflating, and where to read it.
    std::optional<char> last_byte;
    std::filesystem::path existing;
};

/// What the copies of one sink share.
class MILLRACE_API sink_state {
public:
    explicit sink_state(std::string label) noexcept : name{std::move(label)} {}
    sink_state(const sink_state&) = delete;
    sink_state& operator=(const sink_state&) = delete;
    virtual ~sink_state() = default;

    virtual task<std::unique_ptr<output>> open(output_options options) = 0;

    std::string name;
};

class MILLRACE_API stream_sink_state : public sink_state, public std::enable_shared_from_this<stream_sink_state> {
public:
    stream_sink_state() : sink_state{"(stream)"} {}

    virtual task<void> write_all(std::string_view bytes) = 0;
    task<std::unique_ptr<output>> open(output_options options) final;
};

} // namespace millrace::detail
