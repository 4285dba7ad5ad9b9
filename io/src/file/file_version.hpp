#pragma once

#include "handle.hpp"

#include <optional>

namespace millrace::detail {

/// The version of a regular file at the time when a read first opened it. All the bytes of that read must come from
/// this version.
///
/// The proof is the file's identity and its times of change. If the file has grown since, or only its name or its
/// permissions have changed, the times say nothing, and samples of its start, middle and end are compared.
class MILLRACE_API file_version {
public:
    /// A file of up to this size is read in one piece, and is its own sample.
    static constexpr std::size_t whole_bytes = std::size_t{16} << 10U;

    explicit file_version(const file_info& opened) noexcept : first_{opened} {}

    [[nodiscard]] std::uint64_t size() const noexcept { return first_.size; }

    [[nodiscard]] const file_info& info() const noexcept { return first_; }

    /// One of these two must be called before reads run in parallel.
    task<void> take_samples(io_handle& file);
    void take_whole(std::span<const std::byte> bytes) noexcept;

    [[nodiscard]] bool is_untouched(const file_info& now) const noexcept { return now.is_untouched_since(first_); }

    /// Throws io_error unless the file still starts with this version.
    task<void> require(io_handle& file, file_info now) const;

private:
    task<std::size_t> hash_samples(io_handle& file) const;

    file_info first_;
    std::optional<std::size_t> hash_;
};

/// Throws io_error unless `bytes` are the start of a single version of the file, whose status at opening was `opened`.
task<void> require_one_version(io_handle& file, file_info opened, std::string_view bytes);

/// Throws the io_error "PATH: the file HOW while it was being read".
[[noreturn]] MILLRACE_API void refuse_changed_file(const io_handle& file, std::string_view how);

/// Fills `into`, or throws because the file has shrunk.
MILLRACE_API task<void> read_exactly(io_handle& file, std::uint64_t offset, std::span<std::byte> into);

} // namespace millrace::detail
