#include "flow/read/stored_lines.hpp"

#include "text/lines.hpp"

#include <millrace/runtime/this_task.hpp>

namespace millrace::detail {

task<void> stored_lines::advance(std::uint64_t end, std::uint64_t last_line) {
    const std::size_t unit_bytes = text_encoding.unit_bytes();
    std::string stored;
    std::string units;
    while (offset + unit_bytes <= end) {
        stored.resize(std::min<std::uint64_t>(end - offset, std::size_t{256} * 1024));
        co_await bytes.read(offset, std::as_writable_bytes(std::span{stored}));
        units.assign(1, before);
        text_encoding.append_ascii_units(stored, units);

        const std::string_view text = std::string_view{units}.substr(1);
        std::uint64_t left = last_line - line;
        std::size_t passed = pass_lines(text, left);
        if (left == 0 && passed < text.size() && units[passed] == '\r' && text[passed] == '\n') ++passed;
        line = last_line - left;
        before = units[passed];
        offset += passed * unit_bytes;
        if (passed < text.size()) break;
        co_await yield();
    }
}

} // namespace millrace::detail
