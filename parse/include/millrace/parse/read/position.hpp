#pragma once

#include <millrace/export.hpp>

#include <memory>
#include <string>
#include <string_view>

namespace millrace {
namespace detail {
struct position_data;
} // namespace detail

/// Where a read stands, in every file that it has met. A read that is given a position as `resume` delivers what came
/// after that position. A file is recognised by its identity and its first bytes, so a position survives a rename and
/// notices a reused inode. Copies are cheap, and any thread may use them.
class MILLRACE_API position {
public:
    /// The start of any source.
    position() noexcept = default;

    /// Whether no file has been met.
    [[nodiscard]] bool is_start() const noexcept { return data_ == nullptr; }

    /// Returns one line of ASCII, which includes a version and a checksum.
    [[nodiscard]] std::string to_string() const;
    /// An empty text is the start. Throws usage_error for a text that is damaged, or of a later version.
    static position from_string(std::string_view text);

    bool operator==(const position& other) const;

private:
    friend struct position_access;
    std::shared_ptr<const detail::position_data> data_;
};

} // namespace millrace
