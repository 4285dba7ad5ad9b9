#pragma once

#include <millrace/runtime/task.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

namespace millrace::detail {

/// An opened source: bytes, at any offset or only in sequence.
class MILLRACE_API input {
public:
    input() = default;
    input(const input&) = delete;
    input& operator=(const input&) = delete;
    virtual ~input() = default;

    /// With a `size`, reads may overlap and lie anywhere below it, and each fills `into` or throws.
    /// Without, they come one at a time, `offset` is the count read so far, and zero means the end.
    virtual task<std::size_t> read(std::uint64_t offset, std::span<std::byte> into) = 0;

    /// Once this returns, no read touches memory that was only borrowed. Any thread may call it.
    virtual void abandon() noexcept {}

    /// How far into the stored bytes a reader is that has been given `delivered`.
    [[nodiscard]] virtual std::uint64_t stored_position(std::uint64_t delivered) const noexcept { return delivered; }

    std::string name;                         ///< Printable, for messages.
    std::optional<std::uint64_t> size;        ///< Set if reads may be at any offset.
    std::optional<std::uint64_t> stored_size; ///< Before inflating, where it is known.
    bool repeatable = false;                  ///< Whether opening the source again gives the same bytes.
    bool compressed = false;
};

struct inflate_limits {
    std::uint64_t window_bytes;
    std::uint64_t inflated_bytes;
    bool names_flags; ///< Messages name the limits as the command's flags.
};

/// What the copies of one source share.
class MILLRACE_API source_state {
public:
    source_state() = default;
    source_state(const source_state&) = delete;
    source_state& operator=(const source_state&) = delete;
    virtual ~source_state() = default;

    virtual task<std::unique_ptr<input>> open() = 0;
};

/// A source that can be read once, in sequence.
class MILLRACE_API stream_state : public source_state, public std::enable_shared_from_this<stream_state> {
public:
    virtual task<std::size_t> read_some(std::span<std::byte> into) = 0;
    task<std::unique_ptr<input>> open() final;

    std::string name = "(stream)";

private:
    std::atomic<bool> opened_{false};
};

} // namespace millrace::detail
