#include "formats/jsonl/layout/row_arrays.hpp"

#include <algorithm>

namespace millrace::detail {
namespace {

void add_arrays_in(const json_parser& parsed, const json_token& outer, const std::string& prefix, int levels_left,
                   std::vector<row_array>& found) {
    const bool has_keys = outer.kind == json_kind::object;
    std::string scratch;
    std::size_t index = 0;
    for (const json_token* value = &outer + 1; value + (has_keys ? 1 : 0) < outer.next(); value = value->next()) {
        const std::string_view name = has_keys ? parsed.content(*value++, scratch) : scratch = std::to_string(index++);
        if (value->kind == json_kind::array && value->span > 1)
            found.push_back({prefix + std::string{name}, parsed.raw(*value).size(), value[1].kind});
        if (value->kind == json_kind::object && has_keys && levels_left != 0)
            add_arrays_in(parsed, *value, prefix + std::string{name} + '.', levels_left - 1, found);
    }
}

} // namespace

std::vector<row_array> find_row_arrays(const json_parser& parsed) {
    constexpr int most_levels = 8;
    std::vector<row_array> found;
    add_arrays_in(parsed, parsed.root(), {}, most_levels, found);
    std::ranges::sort(found, std::greater{}, &row_array::bytes);
    return found;
}

} // namespace millrace::detail
