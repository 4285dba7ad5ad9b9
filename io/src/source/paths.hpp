#pragma once

#include <millrace/detail/printable.hpp>
#include <millrace/io/io_error.hpp>

#include <algorithm>
#include <filesystem>
#include <string>
#include <string_view>

namespace millrace::detail {

// Sources keep their paths as plain strings, which take a fraction of a std::filesystem::path's memory.

inline std::string utf8_of(const std::filesystem::path& path) {
    const std::u8string text = path.u8string();
    return {text.begin(), text.end()};
}

/// Whether `name` ends in `suffix`, which is in lower case, or in its capitals.
inline bool has_suffix(std::string_view name, std::string_view suffix) noexcept {
    const auto lower = [](char each) {
        return each >= 'A' && each <= 'Z' ? static_cast<char>(each - 'A' + 'a') : each;
    };
    return name.size() >= suffix.size() &&
           std::ranges::equal(name.substr(name.size() - suffix.size()), suffix, {}, lower);
}

inline bool is_missing(std::error_code failure) noexcept {
    return failure == std::errc::no_such_file_or_directory || failure == std::errc::not_a_directory;
}

/// Throws the io_error "PATH: WHY", for bytes that are not what they should be.
[[noreturn]] inline void refuse_content(std::string_view path, std::string_view why) {
    throw io_error{std::make_error_code(std::errc::bad_message), path_from_utf8(path), why};
}

} // namespace millrace::detail
