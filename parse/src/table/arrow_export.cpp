#include "table/arrow_export.hpp"

#include "table/arrow_views.hpp"
#include "text/messages.hpp"

namespace millrace::detail {
namespace {

struct schema_owner : exported_children<ArrowSchema> {
    using exported_children::exported_children;
    std::string format;
    std::string name;
    std::string metadata;
};

struct array_owner : exported_children<ArrowArray> {
    using exported_children::exported_children;
    batch rows;
    std::array<const void*, 4> buffers{};
    std::shared_ptr<char> views;
    std::int64_t viewed_bytes = 0;
};

std::string arrow_format(data_type type) {
    constexpr std::array formats{"b", "i", "l", "f", "g", "d:", "tdD", "ts", "u", "L", "ttu", "+l", "+s", "u", "i"};
    const std::string format = formats[static_cast<std::size_t>(type.id)];
    if (type.id == type_id::timestamp) return format + (type.nanoseconds ? "n:" : "u:") + (type.utc ? "UTC" : "");
    return type.id == type_id::decimal ? concat(format, type.precision, ',', type.scale) : format;
}

/// Returns the metadata that marks strings as Arrow's canonical JSON type: the number of pairs, and each text after its
/// length.
std::string json_extension() {
    std::string metadata;
    const auto add_number = [&](std::int32_t number) {
        metadata.append(reinterpret_cast<const char*>(&number), sizeof number);
    };
    add_number(2);
    for (const std::string_view text : {"ARROW:extension:name", "arrow.json", "ARROW:extension:metadata", ""}) {
        add_number(static_cast<std::int32_t>(text.size()));
        metadata += text;
    }
    return metadata;
}

ArrowSchema hand_over(std::unique_ptr<schema_owner> owner, std::int64_t flags) noexcept {
    schema_owner& kept = *owner.release();
    return {kept.format.c_str(),
            kept.name.c_str(),
            kept.metadata.empty() ? nullptr : kept.metadata.data(),
            flags,
            std::ssize(kept.children),
            kept.pointers.data(),
            kept.dictionary_if_any(),
            release_as<schema_owner>,
            &kept};
}

ArrowArray hand_over(std::unique_ptr<array_owner> owner, std::size_t rows, std::size_t nulls,
                     std::int64_t buffers) noexcept {
    array_owner& kept = *owner.release();
    return {static_cast<std::int64_t>(rows),
            static_cast<std::int64_t>(nulls),
            0,
            buffers,
            std::ssize(kept.children),
            kept.buffers.data(),
            kept.pointers.data(),
            kept.dictionary_if_any(),
            release_as<array_owner>,
            &kept};
}

ArrowSchema export_field(const std::string& name, data_type type, std::span<const field> children, std::int64_t flags,
                         arrow_strings strings) {
    auto owner = std::make_unique<schema_owner>(children.size());
    owner->format = type.id == type_id::string && strings == arrow_strings::views ? "vu" : arrow_format(type);
    owner->name = name;
    if (type.id == type_id::json) owner->metadata = json_extension();
    if (type.id == type_id::category)
        owner->dictionary = export_field("", type_id::string, {}, ARROW_FLAG_NULLABLE, arrow_strings::offsets);
    for (std::size_t index = 0; index < children.size(); ++index) {
        const field& child = children[index];
        owner->children[index] = export_field(child.name, child.type, child.children, ARROW_FLAG_NULLABLE, strings);
    }
    return hand_over(std::move(owner), flags);
}

ArrowArray export_categories(const batch& rows, const column_layout& layout) {
    auto owner = std::make_unique<array_owner>(0);
    owner->rows = rows;
    owner->buffers = {nullptr, layout.categories.offsets, layout.bytes};
    return hand_over(std::move(owner), layout.categories.count, 0, 3);
}

ArrowArray export_views(std::unique_ptr<array_owner> owner, const column_layout& layout, column_arena& arena) {
    owner->views = arena.allocate((layout.size + 1) * arrow_view_bytes);
    write_arrow_views(layout, owner->views.get());
    owner->viewed_bytes = static_cast<const std::int32_t*>(layout.values)[layout.size];
    owner->buffers = {owner->buffers[0], owner->views.get(), layout.bytes, &owner->viewed_bytes};
    return hand_over(std::move(owner), layout.size, layout.null_count, 4);
}

ArrowArray export_column(const batch& rows, const column& values, column_arena* for_views) {
    const column_layout& layout = column_access::layout(values);
    const type_id type = layout.described->type.id;
    auto owner = std::make_unique<array_owner>(layout.described->children.size());
    owner->rows = rows;
    owner->buffers = {layout.null_count != 0 ? layout.validity : nullptr, layout.values, layout.bytes};
    if (type == type_id::string && for_views != nullptr) return export_views(std::move(owner), layout, *for_views);
    if (type == type_id::category) owner->dictionary = export_categories(rows, layout);
    for (std::size_t index = 0; index < owner->children.size(); ++index)
        owner->children[index] = export_column(rows, layout.children[index], for_views);
    const std::int64_t buffers_after_validity = is_text(type) ? 2 : type == type_id::structure ? 0 : 1;
    return hand_over(std::move(owner), layout.size, layout.null_count, 1 + buffers_after_validity);
}

} // namespace

ArrowSchema export_schema(const schema& columns, arrow_strings strings) {
    return export_field("", type_id::structure, columns, 0, strings);
}

ArrowArray export_batch(const batch& rows, column_arena* for_views) {
    auto owner = std::make_unique<array_owner>(rows.column_count());
    for (std::size_t index = 0; index < rows.column_count(); ++index)
        owner->children[index] = export_column(rows, rows.column(index), for_views);
    return hand_over(std::move(owner), rows.row_count(), 0, 1);
}

} // namespace millrace::detail
