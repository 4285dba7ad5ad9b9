#pragma once

#include <millrace/error.hpp>

#include <filesystem>
#include <memory>
#include <string_view>
#include <system_error>

namespace millrace {

/// The system refused an operation, or a compressed stream is damaged.
class MILLRACE_API io_error : public error {
public:
    /// The message is "PATH: WHAT". `path` may also be a network address, or empty.
    io_error(std::error_code code, const std::filesystem::path& path, std::string_view what);

    [[nodiscard]] std::error_code code() const noexcept { return code_; }
    [[nodiscard]] const std::filesystem::path& path() const noexcept { return *path_; }

private:
    std::error_code code_;
    std::shared_ptr<const std::filesystem::path> path_; // Shared, so that copying cannot throw.
};

} // namespace millrace
