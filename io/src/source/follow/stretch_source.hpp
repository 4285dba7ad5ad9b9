#pragma once

#include "handle.hpp"

#include <millrace/io/source.hpp>

namespace millrace::detail {

/// The start of a followed file, as far as its next reader may go.
struct stretch_bytes {
    std::string name;
    owned_handle file;
    std::uint64_t hole_bytes = 0; ///< Left out at the file's start. The other numbers count from there.
    std::uint64_t size = 0;
    /// The last bytes. They are compared after every read, since a file that was truncated may have grown again.
    std::string guard;
    followed_stretch terms;
};

/// If the file no longer holds the guard, a read throws the io_error invalid_seek, like a position that does not fit.
source make_stretch_source(stretch_bytes bytes);

} // namespace millrace::detail
