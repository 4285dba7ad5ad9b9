#pragma once

#include <millrace/io/detail/file_mark.hpp>
#include <millrace/parse/read/position.hpp>

#include <optional>
#include <vector>

namespace millrace {
namespace detail {

/// A file that a read has opened.
struct met_file {
    file_mark mark;
    std::optional<std::size_t> replaces; ///< The file's index among the marks that the read resumed from.
};

/// The files of one read, which all its positions share, so that a position costs the same however many there are.
///
/// N1: the lists never grow, and the reader writes nothing that an existing position looks at.
struct read_history {
    std::shared_ptr<const std::vector<file_mark>> earlier; ///< Null unless the read resumed.
    std::vector<met_file> met;
    std::vector<text_place> ends; ///< Where the read left each file of `met`.
};

struct position_data {
    std::shared_ptr<const read_history> history;
    std::size_t met_count = 0;
    text_place at; ///< In the last file that was met.
};

} // namespace detail

struct position_access {
    static const detail::position_data* data(const position& of) noexcept { return of.data_.get(); }
    static position make(detail::position_data data) {
        position made;
        made.data_ = std::make_shared<const detail::position_data>(std::move(data));
        return made;
    }
};

namespace detail {

/// Returns null for the start position.
std::shared_ptr<const std::vector<file_mark>> marks_of(const position& where);
position position_of(std::vector<file_mark> marks);

} // namespace detail
} // namespace millrace
