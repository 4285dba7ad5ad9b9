#include <millrace/parse/parse_error.hpp>

#include <array>

namespace millrace {

std::string_view to_string(fault_kind kind) noexcept {
    constexpr std::array<std::string_view, 8> names{"encoding",      "quote",  "field_count", "value",
                                                    "inferred_type", "header", "limit",       "syntax"};
    return names[static_cast<std::size_t>(kind)];
}

} // namespace millrace
