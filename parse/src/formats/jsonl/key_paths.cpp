#include "formats/jsonl/key_paths.hpp"

#include "text/ascii.hpp"

namespace millrace::detail {
namespace {

/// Tries longer keys first, so that a key with a dot wins over a member of a shorter key.
bool match_exactly(const census& object, std::string_view name, key_match& match) {
    for (std::size_t end = name.size(); end != std::string_view::npos;
         end = end == 0 ? std::string_view::npos : name.rfind('.', end - 1)) {
        const census* const member = object.find(name.substr(0, end));
        if (member == nullptr) continue;
        match.keys.push_back(member->name());
        if (end == name.size()) match.found = member;
        if (match.found != nullptr || match_exactly(*member, name.substr(end + 1), match)) return true;
        match.keys.pop_back();
    }
    return false;
}

} // namespace

key_match match_name(const census& rows, std::string_view name) {
    key_match match;
    if (match_exactly(rows, name, match)) return match;
    for (const auto& member : rows.members()) {
        if (!equal_but_for_case(member->name(), name)) continue;
        if (match.found != nullptr) return {};
        match = {{member->name()}, member.get()};
    }
    return match;
}

key_path split_at_dots(std::string_view name) {
    key_path keys;
    do {
        keys.emplace_back(name.substr(0, name.find('.')));
        name.remove_prefix(keys.back().size());
    } while (take(name, '.'));
    return keys;
}

std::vector<key_path> ways_to_split(std::string_view name) {
    constexpr std::ptrdiff_t most_dots = 6; // Each dot doubles the number of ways.
    std::vector<key_path> ways{key_path{std::string{name}}};
    if (std::ranges::count(name, '.') > most_dots) return ways;
    for (std::size_t dot = name.find('.'); dot != std::string_view::npos; dot = name.find('.', dot + 1)) {
        for (key_path& rest : ways_to_split(name.substr(dot + 1))) {
            rest.emplace(rest.begin(), name.substr(0, dot));
            ways.push_back(std::move(rest));
        }
    }
    return ways;
}

} // namespace millrace::detail
