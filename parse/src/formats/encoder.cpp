#include "formats/encoder.hpp"

#include "table/batch_data.hpp"
#include "values/values.hpp"

namespace millrace::detail {

std::size_t estimate_text_bytes(const column& values, std::size_t first, std::size_t count) noexcept {
    const column_layout& layout = column_access::layout(values);
    const type_id type = layout.described->type.id;
    std::size_t bytes = count * (layout.described->name.size() + 4 + value_bytes(type));
    if (type == type_id::category) {
        for (std::size_t row = first; row < first + count; ++row) bytes += text_at(layout, row).size();
        return bytes;
    }
    if (is_text(type) || type == type_id::list) {
        const std::int32_t* const offsets = static_cast<const std::int32_t*>(layout.values) + first;
        first = static_cast<std::size_t>(offsets[0]);
        count = static_cast<std::size_t>(offsets[count] - offsets[0]);
    }
    for (const column& child : std::span{layout.children, layout.described->children.size()})
        bytes += estimate_text_bytes(child, first, count);
    return bytes + (is_text(type) ? count : 0);
}

} // namespace millrace::detail
