#pragma once

#include <millrace/io/detail/operation.hpp>

#include <filesystem>
#include <optional>

namespace millrace::detail {

/// While this object lives, nobody else, in any process, gets this lock on the file. The lock also ends if its process
/// dies.
class MILLRACE_API file_lock {
public:
    /// Returns nothing if someone else holds the lock. The file must exist. The call may block, and throws io_error
    /// with the path `shown`.
    static std::optional<file_lock> try_to_take(const std::filesystem::path& file, const std::filesystem::path& shown);

    file_lock(file_lock&&) noexcept = default;
    file_lock& operator=(file_lock&&) = delete;
    ~file_lock();

    /// The file, open for reading and appending. On SMB a lock refuses I/O through any other descriptor (flock(2)).
    /// It is null on Windows, where the lock does not open the file, since an open file cannot be replaced there.
    [[nodiscard]] io_handle* descriptor() const noexcept;

private:
    explicit file_lock(owned_handle held) noexcept : held_{std::move(held)} {}

    owned_handle held_;
};

} // namespace millrace::detail
