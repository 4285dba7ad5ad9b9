#pragma once

#include "flow/resume/position_data.hpp"

#include <millrace/io/detail/input.hpp>
#include <millrace/io/io_error.hpp>

#include <mutex>
#include <unordered_map>

namespace millrace::detail {

/// The marks of the position that a read resumes from. Any number of threads may search them.
class earlier_marks {
public:
    explicit earlier_marks(const position& resume) : marks_{marks_of(resume)} {}

    [[nodiscard]] const std::shared_ptr<const std::vector<file_mark>>& all() const noexcept { return marks_; }

    /// The number of the input's mark, or nothing for a file that is new. `head` is the start of its stored text.
    /// An input that was named by itself must have a mark. Throws io_error.
    [[nodiscard]] std::optional<std::size_t> find(const input& file, std::string_view head) const;

private:
    void make_indexes() const;

    std::shared_ptr<const std::vector<file_mark>> marks_;
    // A follower names the mark of each input, so these indexes are built only when they are needed.
    mutable std::once_flag indexed_;
    mutable std::unordered_multimap<std::uint64_t, std::size_t> by_inode_;
    mutable std::unordered_multimap<std::string_view, std::size_t> by_path_;
};

/// Throws the io_error invalid_seek, for a position that does not fit its file.
[[noreturn]] void refuse_position(const input& file, std::string_view why);

} // namespace millrace::detail
