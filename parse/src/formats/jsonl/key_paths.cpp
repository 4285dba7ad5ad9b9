#include "formats/jsonl/key_paths.hpp"

#include "text/ascii.hpp"

namespace millrace::detail {
namespace {

/// Longer keys first, so that a key with a dot comes before a member of a shorter one.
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

std::vector<key_path> readings_of(std::string_view name) {
    constexpr std::ptrdiff_t most_dots = 6; // Each doubles the readings.
    std::vector<key_path> readings{key_path{std::string{name}}};
    if (std::ranges::count(name, '.') > most_dots) return readings;
    for (std::size_t dot = name.find('.'); dot != std::string_view::npos; dot = name.find('.', dot + 1)) {
        for (key_path& rest : readings_of(name.substr(dot + 1))) {
            rest.emplace(rest.begin(), name.substr(0, dot));
            readings.push_back(std::move(rest));
        }
    }
    return readings;
}

bool comes_before(const key_path& one, const key_path& other, std::string_view name) {
    if (one.empty() || other.empty()) return !one.empty();
    const auto differs_in_case = [&](const key_path& keys) { return keys.size() == 1 && keys.front() != name; };
    if (differs_in_case(one) || differs_in_case(other)) return !differs_in_case(one);
    return std::ranges::lexicographical_compare(
        other, one, [](const std::string& left, const std::string& right) { return left.size() < right.size(); });
}

bool widen_json_column(column_shape& known, const column_shape& seen) {
    if (comes_before(known.keys, seen.keys, known.name)) return false;
    if (comes_before(seen.keys, known.keys, known.name)) {
        if (known.rule.inferred) known = seen;
        known.keys = seen.keys;
        return true;
    }
    return widen_json_shape(known, seen);
}

} // namespace millrace::detail
