#include "flow/resume/earlier_marks.hpp"

#include "text/messages.hpp"

namespace millrace::detail {

void refuse_position(const input& file, std::string_view why) {
    throw io_error{
        std::make_error_code(std::errc::invalid_seek), path_from_utf8(file.path),
        concat("the position to resume from does not fit this input: ", why, "; read it from its start instead")};
}

void earlier_marks::make_indexes() const {
    for (std::size_t index = 0; index < marks_->size(); ++index) {
        const file_mark& mark = (*marks_)[index];
        if (mark.is_ignored) continue;
        if (mark.inode != 0) by_inode_.emplace(mark.inode, index);
        by_path_.emplace(mark.path, index);
    }
}

// A device's number may change with a reboot, so a file is recognised by its inode and its head alone.
std::optional<std::size_t> earlier_marks::find(const input& file, std::string_view head) const {
    if (!marks_) return std::nullopt;
    if (file.stretch) return file.stretch->mark;
    std::call_once(indexed_, [this] { make_indexes(); });
    const auto fits = [&](std::size_t index) { return (*marks_)[index].head.starts(head); };

    const bool is_alone = !file.is_listed;
    bool is_overwritten = false;
    for (auto [each, end] = by_inode_.equal_range(file.inode); each != end; ++each) {
        if (fits(each->second)) return each->second;
        // Unlike their names, two paths are equal whichever separator they were written with.
        is_overwritten = is_overwritten || path_from_utf8((*marks_)[each->second].path) == path_from_utf8(file.path);
    }
    // Either a copy has taken the file's name, or the source is not a file. Among many files, a rotation may have given
    // the name to a new file that starts with the same few bytes.
    for (auto [each, end] = by_path_.equal_range(file.path); each != end; ++each) {
        const file_mark& mark = (*marks_)[each->second];
        const bool is_telling = mark.inode == 0 || is_alone || mark.head.bytes > file_mark::head_bytes / 2;
        if (is_telling && fits(each->second)) return each->second;
        is_overwritten = is_overwritten || mark.inode == 0;
    }
    if (is_alone && marks_->size() == 1 && fits(0)) return 0;
    if (is_overwritten) refuse_position(file, "it starts with other bytes than it did");
    if (is_alone)
        refuse_position(file, concat("the position is one of ", printable(marks_->back().path), ", which ",
                                     "started with other bytes"));
    return std::nullopt;
}

} // namespace millrace::detail
