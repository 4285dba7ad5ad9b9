#pragma once

#include <millrace/io/io_error.hpp>
#include <millrace/runtime/async_mutex.hpp>

namespace millrace::detail {

/// Keeps the messages on a stream whole. A write holds `turn` from its first byte to its last.
///
/// U3: nothing is written after a message that was begun and not reported as sent.
struct write_gate {
    void require_whole(const std::filesystem::path& stream) const {
        if (!amid_message) return;
        throw io_error{std::make_error_code(std::errc::broken_pipe), stream,
                       "cannot write: an earlier write was cancelled or failed after it had begun, so the peer may "
                       "have a part of its message; close this stream"};
    }

    async_mutex turn;
    bool amid_message = false;
};

} // namespace millrace::detail
