#include "source/listing.hpp"
#include "source/states.hpp"
#include "source/wildcard.hpp"

#include <millrace/io/detail/found_files.hpp>

#include <algorithm>

namespace millrace::detail {
namespace {

bool separates_names(char each) noexcept {
    constexpr std::string_view separators = std::filesystem::path::preferred_separator == '/' ? "/" : "/\\";
    return separators.find(each) != std::string_view::npos;
}

} // namespace

bool listing_takes(std::string_view name, bool is_file, std::string_view part) noexcept {
    return !name.empty() && !part.empty() && fits_wildcards(name, part) && !is_left_out(name, is_file, part);
}

std::size_t found_depth(const source& member) noexcept {
    const std::string_view found = found_path(member);
    return found.empty() ? 0 : 1 + static_cast<std::size_t>(std::ranges::count_if(found.substr(1), separates_names));
}

void set_found_depth(const source& fresh, std::size_t depth) noexcept {
    source_state& state = source_access::state(fresh);
    state.found_from = state.name.size();
    while (depth != 0 && state.found_from != 0) {
        if (separates_names(state.name[--state.found_from])) --depth;
    }
}

} // namespace millrace::detail
