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

/// The list of files in a zip archive, as libzip reads it. It holds no descriptor, and any number of
/// tasks may use it at once. Only in a build with zip.
class zip_directory {
public:
    /// `archive` must have a size.
    static task<std::shared_ptr<zip_directory>> read(input& archive);

    zip_directory(std::uint64_t archive_bytes, std::string path);
    zip_directory(const zip_directory&) = delete;
    zip_directory& operator=(const zip_directory&) = delete;
    ~zip_directory();

    [[nodiscard]] std::vector<zip_entry> entries() const;

    /// Where the packed bytes of an entry that has any begin.
    task<std::uint64_t> locate(input& archive, std::uint64_t index);

private:
    class library;
    std::unique_ptr<library> library_;
};

} // namespace millrace::detail
