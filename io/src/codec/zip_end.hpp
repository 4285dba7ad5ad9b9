#pragma once

#include <millrace/io/detail/input.hpp>

namespace millrace::detail {

/// Holds the last bytes of an archive, which hold its list of files and its end records. What comes before the list is
/// blank.
struct zip_tail {
    std::string bytes;
    std::uint64_t offset = 0;           ///< Where `bytes` starts in the archive.
    std::optional<std::size_t> list_at; ///< Where the list starts in `bytes`, if the end records lead to a list.
};

/// `archive` must have a size. This refuses an archive whose end records do not describe the whole file: of several
/// archives that were joined, libzip would read one and say nothing. A file without a list is left for libzip to
/// refuse.
task<zip_tail> read_zip_tail(input& archive);

} // namespace millrace::detail
