#pragma once

#include <millrace/io/compression.hpp>
#include <millrace/io/source.hpp>

#include <memory>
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

/// The text of a file that is appended to. It can be read only during the call that is given it.
struct existing_text {
    existing_text(source text, char last) noexcept : bytes{std::move(text)}, last_byte{last} {}

    source bytes;
    char last_byte; ///< After inflating.
};

class opening_maker {
public:
    /// The bytes that come before the rows: a header, or an end for the last line of `old`, which may be null.
    virtual task<std::string> opening(const existing_text* old) = 0;

protected:
    ~opening_maker() = default;
};

/// An opened sink. Its calls come one at a time, from any worker: begin, writes, and then commit or abandon.
class MILLRACE_API output {
public:
    output() = default;
    output(const output&) = delete;
    output& operator=(const output&) = delete;
    /// The destructor abandons the output if that has not been done, but may then block the worker.
    virtual ~output() = default;

    /// Only an output that `appends` asks for its opening, which depends on the old file. `maker` must outlive the
    /// commit, which asks `maker` again if another appender has written in the meantime.
    virtual task<void> begin(opening_maker& maker);
    virtual task<void> write(std::string_view bytes) = 0;

    /// Makes the file appear. If it throws, cancelled included, the old file is as it was.
    virtual task<void> commit() = 0;

    /// Removes what was written to a file, even if the awaiter is cancelled. It may follow a failed commit.
    virtual task<void> abandon();

    bool appends = false;
    bool all_or_nothing = false; ///< Nobody sees a byte before the commit.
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
