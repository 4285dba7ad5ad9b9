#include <millrace/detail/printable.hpp>
#include <millrace/io/detail/input.hpp>

#include <algorithm>

namespace millrace::detail {
namespace {

// Escapes keep two names apart that replacement characters would make one.
std::string with_invalid_bytes_escaped(std::string_view text) {
    std::string valid;
    while (!text.empty()) {
        const std::size_t length = utf8_character_bytes(text);
        if (length != 0) {
            valid += text.substr(0, length);
        } else {
            valid += printable(text.substr(0, 1));
        }
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return valid;
}

} // namespace

task<void> input::close() { co_return; }

void input::call(std::string_view label) {
    const bool is_plain = std::ranges::all_of(label, [](char each) { return each >= ' ' && each <= '~'; });
    name = is_plain ? std::string{label} : printable(label);
    path = is_plain ? name : with_invalid_bytes_escaped(label);
}

void input::describe_as(const input& other) {
    name = other.name;
    path = other.path;
    stored_size = other.stored_size;
    repeatable = other.repeatable;
    live = other.live;
    compressed = other.compressed;
    archive_members = other.archive_members;
    device = other.device;
    inode = other.inode;
    stretch = other.stretch;
}

} // namespace millrace::detail
