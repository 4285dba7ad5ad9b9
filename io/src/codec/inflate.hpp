#pragma once

#include <millrace/io/detail/input.hpp>

#include <memory>

namespace millrace::detail {

/// Looks at the first bytes of `stored`, and gives an input for what it holds.
task<std::unique_ptr<input>> inflate_if_compressed(std::unique_ptr<input> stored, inflate_limits limits);

/// One compression format.
class codec {
public:
    codec() = default;
    codec(const codec&) = delete;
    codec& operator=(const codec&) = delete;
    virtual ~codec() = default;

    /// Inflates what it can, and drops from the front of each span what it read or wrote.
    /// Gives what is wrong with the stream, or nothing.
    virtual std::string inflate(std::span<std::byte>& from, std::span<std::byte>& into) = 0;

    /// Whether the stream may end here: a member has been completed and checked.
    [[nodiscard]] virtual bool at_member_end() const noexcept = 0;
};

/// Null in a build without the library.
std::unique_ptr<codec> make_gzip_codec();
std::unique_ptr<codec> make_zstd_codec(inflate_limits limits);

} // namespace millrace::detail
