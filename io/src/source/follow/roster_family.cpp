// This file handles the files that a roster does not know, and the marks whose files the roster has not found.

#include "source/follow/roster.hpp"
#include "source/follow/rotated_names.hpp"

#include <millrace/detail/natural_order.hpp>
#include <millrace/detail/printable.hpp>

namespace millrace::detail {
namespace {

/// Files that share this much are taken for copies. The size is larger than any header or banner.
constexpr std::size_t compared_copy_bytes = std::size_t{64} << 10U;

/// The newest file comes first, because any of the other files may be a copy of it. The other files follow, oldest
/// first.
bool is_admitted_before(const found_file* a, const found_file* b) {
    if (a->holds_name != b->holds_name) return a->holds_name;
    if (a->is_original != b->is_original) return b->is_original;
    if (a->is_original) return a->move_order < b->move_order;
    if (a->info.modified != b->info.modified) return a->info.modified < b->info.modified;
    const unsigned first = rotation_number(a->path);
    const unsigned second = rotation_number(b->path);
    return first != second ? first > second : naturally_before(a->path, b->path);
}

bool is_orphan(const followed_file& file) noexcept { return file.state == file_standing::orphan; }

bool has_been_drained(const followed_file& file) noexcept {
    return file.state == file_standing::away &&
           (file.mark.is_ignored || (file.has_offered_end && file.offered == file.mark.size));
}

} // namespace

void roster::orphan_drained_files(family& members) noexcept {
    for (followed_file& each : members) {
        if (!has_been_drained(each)) continue;
        each.state = file_standing::orphan;
        each.mark.at.is_end = true;
    }
}

void roster::settle_family(family& members, newcomers others) {
    orphan_drained_files(members);
    hand_marks_to_copies(members, others, text_probe::fit::whole);
    hand_marks_to_copies(members, others, text_probe::fit::shorter);

    std::ranges::sort(others, is_admitted_before);
    for (const found_file* each : others) {
        if (each->holds_name || !is_early_copy(*each, members)) admit(*each, members);
    }
    for (followed_file& each : members) {
        if (!is_orphan(each)) continue;
        report_loss(each, 0);
        release(each);
    }
    members.remove_if(is_orphan);
    const auto newest = std::ranges::find_if(members, &followed_file::holds_name);
    if (newest != members.end()) members.splice(members.end(), members, newest);
}

bool roster::may_be_copy(const found_file& other, const followed_file& original, text_probe::fit wanted) const {
    if (original.mark.head.bytes == 0 ||
        (other.info.inode == original.mark.inode && original.was_truncated && other.holds_name))
        return false;
    if (original.mark.is_ignored) return is_orphan(original) && !other.is_listed && wanted == text_probe::fit::whole;
    // An editor or a large append renames a longer copy over the file.
    if (other.holds_name) {
        return (is_orphan(original) || original.state == file_standing::away) && !original.was_truncated &&
               wanted == text_probe::fit::whole && events_.may_have_replaced(other.path);
    }
    // Lines may have been added, and read, after the copy was made.
    return is_orphan(original) && !other.is_original &&
           (wanted == text_probe::fit::whole || original.was_truncated || original.mark.at.is_end);
}

void roster::hand_marks_to_copies(family& members, newcomers& others, text_probe::fit wanted) {
    // A rotated copy has the first claim, and the file that holds the name the last.
    std::ranges::partition(others, [](const found_file* each) { return !each->holds_name; });
    for (auto other = others.begin(); other != others.end();) {
        followed_file* original = nullptr;
        owned_handle copy;
        for (followed_file& each : members) {
            const bool is_better = original == nullptr || each.mark.at.offset > original->mark.at.offset;
            if (!is_better || !may_be_copy(**other, each, wanted)) continue;
            if (!copy) copy = open((*other)->path, (*other)->info.inode);
            if (!copy) throw names_changed{};
            if (text_probe{*copy}.compare(each.mark) == wanted) original = &each;
        }
        if (original == nullptr) {
            ++other;
            continue;
        }
        const text_probe probe{*copy};
        const std::uint64_t size = (*other)->info.size - probe.hole_bytes();
        if (!probe.is_compressed() && !original->is_compressed && size < original->mark.size)
            report_loss(*original, size);
        file_mark mark = original->mark;
        mark.at.is_end = wanted == text_probe::fit::shorter || (mark.at.is_end && original->has_offered_end);
        mark.size = size;
        release(*original);
        *original = followed_file{std::move(mark)};
        attach(*original, **other, std::move(copy));
        other = others.erase(other);
    }
}

/// Whether `other` is a copy of a file that is still there, which is the case until copytruncate has truncated the
/// original.
bool roster::is_early_copy(const found_file& other, family& members) {
    if (other.is_original || (is_fresh_ && !other.is_listed)) return false;
    const owned_handle copy = open(other.path, other.info.inode);
    if (!copy) throw names_changed{};
    if (!options_.once) watch_.add_file(*copy);
    const std::string start = text_probe{*copy}.text(0, compared_copy_bytes);
    for (followed_file& each : members) {
        if (!each.can_be_read() || (!each.holds_name && each.state != file_standing::away)) continue;
        if (!refresh(each)) throw names_changed{};
        if (text_probe{*each.handle, each.hole_bytes}.text(0, start.size()) == start) return true;
        // The original was truncated just now, so the comparison says nothing.
        if (!refresh(each)) throw names_changed{};
    }
    return false;
}

void roster::admit(const found_file& found, family& members) {
    owned_handle handle = open(found.path, found.info.inode);
    if (!handle) throw names_changed{};
    file_mark mark;
    mark.name = found.name;
    mark.is_ignored = is_fresh_ && !found.is_listed && found.move_order == 0;
    if (mark.is_ignored) { // Its mark gets a tail too, so that no later file with the same header passes for it.
        const std::string start = text_probe{*handle}.text(0, compared_copy_bytes);
        if (start.empty()) return;
        const std::size_t tail_bytes = std::min(start.size() - 1, text_place::tail_bytes);
        mark.at.offset = start.size();
        mark.at.tail = byte_sample::of(std::string_view{start}.substr(start.size() - 1 - tail_bytes, tail_bytes));
    }
    attach(members.emplace_back(std::move(mark)), found, std::move(handle));
}

void roster::attach(followed_file& file, const found_file& found, owned_handle handle) {
    file.mark.path = found.path;
    file.mark.device = found.info.device;
    file.mark.inode = found.info.inode;
    file.state = file_standing::present;
    file.holds_name = found.holds_name;
    keep_open(file, std::move(handle));
    events_.settle(found.path);
    stirred.insert(file.mark.name);
    refresh(file);
    if (file.mark.is_ignored) file.handle.reset();
}

void roster::release(followed_file& file) {
    // The file that has replaced a truncated file has the same inode, and so the same watch.
    if (const auto found = watched_.find(file.watch); found != watched_.end() && found->second == &file) {
        watched_.erase(found);
        if (!file.was_truncated) watch_.remove_file(file.watch);
    }
    std::erase(open_, &file);
}

/// `kept_bytes` of the file are still to be had from a copy.
void roster::report_loss(const followed_file& file, std::uint64_t kept_bytes) {
    const file_mark& mark = file.mark;
    const std::uint64_t safe_bytes = mark.at.is_end && (!file.checked.exists() || file.offered == mark.size)
                                         ? mark.size
                                         : std::max(kept_bytes, file.bytes_read());
    const std::uint64_t lost_bytes = mark.size - std::min(mark.size, safe_bytes);
    const bool may_have_had_more = kept_bytes == 0 && !mark.at.is_end && (!file.was_watched || file.may_have_grown);
    if (mark.is_ignored || (lost_bytes == 0 && !may_have_had_more)) return;
    std::string notice = printable(targets_.shown(mark.name)) + ": the file was " +
                         (file.was_truncated ? "truncated or replaced" : "deleted or moved away") + " after " +
                         std::to_string(mark.at.line - 1) + " of its lines had been read; ";
    if (lost_bytes != 0) {
        notice += "at least " + std::to_string(lost_bytes) + " bytes are lost";
    } else {
        notice += "whatever was added to those " + std::to_string(mark.size) + " bytes is lost";
    }
    losses.push_back(std::move(notice));
}

} // namespace millrace::detail
