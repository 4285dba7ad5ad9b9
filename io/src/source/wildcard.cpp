#include "source/wildcard.hpp"

#include <millrace/detail/printable.hpp>

#include <algorithm>
#include <optional>

namespace millrace::detail {
namespace {

/// UTF-8 sorts as its characters do, so they need no decoding. An invalid byte is one character.
std::string_view take_name_character(std::string_view& text) noexcept {
    const std::string_view character = text.substr(0, std::max<std::size_t>(utf8_character_bytes(text), 1));
    text.remove_prefix(character.size());
    return character;
}

bool is_in_wildcard_set(std::string_view character, std::string_view set) noexcept {
    while (!set.empty()) {
        const std::string_view lowest = take_name_character(set);
        std::string_view highest = lowest;
        if (set.size() > 1 && set.front() == '-') {
            set.remove_prefix(1);
            highest = take_name_character(set);
        }
        if (lowest <= character && character <= highest) return true;
    }
    return false;
}

/// Takes from `pattern` what stands for one character, and says whether `character` fits it.
bool take_wildcard(std::string_view& pattern, std::string_view character) noexcept {
    const std::string_view first = take_name_character(pattern);
    if (first == "?") return true;
    const bool negated = pattern.starts_with('!') || pattern.starts_with('^');
    const std::size_t begin = negated ? 1 : 0;
    // A set has at least one member, which may be ']'. A '[' that is never closed stands for itself.
    const std::size_t end = first == "[" ? pattern.find(']', begin + 1) : std::string_view::npos;
    if (end == std::string_view::npos) return first == character;
    const std::string_view set = pattern.substr(begin, end - begin);
    pattern.remove_prefix(end + 1);
    return is_in_wildcard_set(character, set) != negated;
}

} // namespace

// After a mismatch only the last star need take one more character, so no pattern takes exponential time.
bool fits_wildcards(std::string_view name, std::string_view pattern) noexcept {
    std::optional<std::string_view> pattern_after_star;
    std::string_view name_after_star;
    while (!name.empty()) {
        if (pattern.starts_with('*')) {
            pattern.remove_prefix(1);
            pattern_after_star = pattern;
            name_after_star = name;
        } else if (pattern.empty() || !take_wildcard(pattern, take_name_character(name))) {
            if (!pattern_after_star) return false;
            take_name_character(name_after_star);
            name = name_after_star;
            pattern = *pattern_after_star;
        }
    }
    return pattern.find_first_not_of('*') == std::string_view::npos;
}

} // namespace millrace::detail
