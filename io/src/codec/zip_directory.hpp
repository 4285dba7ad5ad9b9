#pragma once

#include <millrace/io/detail/input.hpp>

#include <vector>

namespace millrace::detail {

struct zip_entry {
    std::string name; ///< In UTF-8.
    std::uint64_t index = 0;
    std::uint64_t packed_bytes = 0;
    std::uint64_t inflated_bytes = 0;
    std::uint32_t checksum = 0;
    std::uint16_t method = 0;
    bool encrypted = false;
};

/// A zip archive as libzip reads it. The directory holds no descriptor, because each call brings the opened
/// archive along. Any number of tasks may use it at once. It exists only in a build with zip.
class zip_directory {
public:
    /// `archive` must have a size.
    static task<zip_directory> read(input& archive);

    [[nodiscard]] std::vector<zip_entry> entries() const;

    /// The bytes of an entry as they are stored, in sequence.
    [[nodiscard]] std::unique_ptr<input> packed_bytes(std::unique_ptr<input> archive, const zip_entry& entry,
                                                      std::string_view label) const;

private:
    class library;
    class packed_input;
    explicit zip_directory(std::shared_ptr<library> opened) noexcept : library_{std::move(opened)} {}

    std::shared_ptr<library> library_;
};

} // namespace millrace::detail
