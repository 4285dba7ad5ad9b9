#pragma once

#include <millrace/export.hpp>

#include <concepts>
#include <filesystem>
#include <string_view>

namespace millrace {

/// Orders runs of digits by their value, so that file2 comes before file10, and everything else by
/// its bytes. Paths are compared part by part. Names that differ only in leading zeros keep byte order.
struct MILLRACE_API natural_less {
    bool operator()(std::string_view a, std::string_view b) const noexcept;

    template <std::same_as<std::filesystem::path> Path>
    bool operator()(const Path& a, const Path& b) const {
        return std::lexicographical_compare(a.begin(), a.end(), b.begin(), b.end(),
                                            [this](const Path& x, const Path& y) {
                                                return (*this)(reinterpret_cast<const char*>(x.u8string().c_str()),
                                                               reinterpret_cast<const char*>(y.u8string().c_str()));
                                            });
    }
};

} // namespace millrace
