#pragma once

#include <cstdint>

namespace millrace {

/// How output is compressed. Input is recognised by its first bytes, and needs no such option.
enum class compression : std::uint8_t {
    automatic, ///< By the name: .gz or .bgz, .zst or .zstd, .xz, .bz2, and otherwise none.
    none,
    gzip,
    zstd,
    xz,
    bzip2,
};

} // namespace millrace
