#pragma once

#include "handle.hpp"

#include <millrace/io/sink.hpp>

namespace millrace::detail {

/// Says where the bytes for a path go.
struct destination {
    destination() noexcept {} // NOLINT(modernize-use-equals-default): no aggregate, for g++ 12

    std::filesystem::path given; ///< The path that errors name.
    std::filesystem::path file;  ///< The absolute path, with a final link resolved.
    file_info before;
    std::optional<int> descriptor; ///< Set for a path such as /dev/stdout.
};

/// Makes an output that writes at the handle's current position, and never undoes a write.
std::unique_ptr<output> make_direct_output(std::shared_ptr<io_handle> handle, bool sync);

task<std::unique_ptr<output>> open_appending_output(destination to, output_options options);

inline std::span<const std::byte> bytes_to_write(std::string_view text) noexcept {
    return std::as_bytes(std::span{text});
}

} // namespace millrace::detail
