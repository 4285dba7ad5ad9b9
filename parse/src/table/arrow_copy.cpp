#include "table/arrow_copy.hpp"

#include "table/arrow_values.hpp"
#include "text/json_text.hpp"
#include "text/messages.hpp"
#include "text/utf8.hpp"

namespace millrace::detail {
namespace {

/// Copies rows that are not null. They count from the start of the array's buffers, so its offset is included.
class arrow_run {
public:
    arrow_run(const arrow_layout& layout, const ArrowArray& array, column_builder& into) noexcept
        : layout_{layout}, array_{array}, into_{into} {}

    std::size_t copy(std::int64_t begin, std::int64_t end) {
        using kind = arrow_layout::kind;
        switch (layout_.held) {
        case kind::texts: return copy_texts(begin, end);
        case kind::text_views: return copy_views(begin, end);
        case kind::lists:
        case kind::list_views:
        case kind::fixed_lists: return copy_lists(begin, end);
        case kind::structs: return copy_structs(begin, end);
        case kind::dictionary: return copy_from_dictionary(begin, end);
        default: convert_arrow_values(layout_, buffer(1), begin, end, into_); return 8 * (end - begin);
        }
    }

private:
    [[nodiscard]] const char* buffer(std::int64_t index) const noexcept {
        return static_cast<const char*>(array_.buffers[index]);
    }
    [[nodiscard]] std::int64_t offset_at(std::int64_t row) const noexcept {
        return signed_at(buffer(1), layout_.width, row);
    }

    std::size_t add_text(std::string_view text) {
        if (layout_.type.id == type_id::string) {
            into_.add_text(text);
        } else {
            char* const room = into_.text_room(text.size());
            if (!is_json_value(text)) layout_.refuse(in_quotes(text) + " is not one JSON value");
            into_.end_text(copy_compact_json(text, room));
        }
        return text.size() + 4;
    }

    std::size_t copy_texts(std::int64_t begin, std::int64_t end) {
        const std::int64_t last = buffer(2) != nullptr ? offset_at(array_.offset + array_.length) : 0;
        std::size_t bytes = 0;
        for (std::int64_t row = begin, from = offset_at(begin); row < end; ++row) {
            const std::int64_t until = offset_at(row + 1);
            if (from < 0 || until < from || until > last) layout_.refuse("its offsets do not ascend");
            bytes += add_text({buffer(2) + from, static_cast<std::size_t>(until - from)});
            from = until;
        }
        return bytes;
    }

    // A view is its size and then up to 12 bytes, or else 4 bytes, a buffer's number and an offset in that.
    // The last buffer has the sizes of those before it.
    std::size_t copy_views(std::int64_t begin, std::int64_t end) {
        constexpr std::int64_t longest_inline = 12;
        std::size_t bytes = 0;
        for (std::int64_t row = begin; row < end; ++row) {
            const char* const view = buffer(1) + 16 * row;
            const std::int64_t size = signed_at(view, 4, 0);
            const char* text = view + 4;
            if (size < 0 || size > longest_inline) {
                const std::int64_t number = signed_at(view, 4, 2);
                const std::int64_t offset = signed_at(view, 4, 3);
                if (std::min({size, number, offset}) < 0 || number >= array_.n_buffers - 3 ||
                    offset + size > signed_at(buffer(array_.n_buffers - 1), 8, number))
                    layout_.refuse("a string lies outside its buffers");
                text = buffer(2 + number) + offset;
            }
            bytes += add_text({text, static_cast<std::size_t>(size)});
        }
        return bytes;
    }

    std::size_t copy_lists(std::int64_t begin, std::int64_t end) {
        const auto fixed = static_cast<std::int64_t>(layout_.width);
        std::size_t bytes = 0;
        for (std::int64_t row = begin; row < end; ++row) {
            const bool is_fixed = layout_.held == arrow_layout::kind::fixed_lists;
            const std::int64_t first = is_fixed ? row * fixed : offset_at(row);
            std::int64_t count = fixed;
            if (layout_.held == arrow_layout::kind::list_views) count = signed_at(buffer(2), layout_.width, row);
            if (layout_.held == arrow_layout::kind::lists) count = offset_at(row + 1) - first;
            bytes += 4 + copy_from_arrow(layout_.children.front(), **array_.children, first, count,
                                         into_.children().front());
            into_.end_list();
        }
        return bytes;
    }

    std::size_t copy_structs(std::int64_t begin, std::int64_t end) {
        std::size_t bytes = 0;
        for (std::size_t index = 0; index < layout_.children.size(); ++index) {
            column_builder& member = into_.children()[index];
            member.pad_to(into_.size());
            bytes += copy_from_arrow(layout_.children[index], *array_.children[index], begin, end - begin, member);
        }
        for (std::int64_t row = begin; row < end; ++row) into_.add_struct();
        return bytes;
    }

    std::size_t copy_from_dictionary(std::int64_t begin, std::int64_t end) {
        const arrow_layout& indices = layout_.children.front();
        const bool is_unsigned = indices.held == arrow_layout::kind::unsigned_integers;
        std::size_t bytes = 0;
        for (std::int64_t row = begin; row < end; ++row) {
            const std::int64_t index = (is_unsigned ? unsigned_at : signed_at)(buffer(1), indices.width, row);
            bytes += copy_from_arrow(layout_.children.back(), *array_.dictionary, index, 1, into_);
        }
        return bytes;
    }

    const arrow_layout& layout_;
    const ArrowArray& array_;
    column_builder& into_;
};

} // namespace

std::size_t copy_from_arrow(const arrow_layout& layout, const ArrowArray& array, std::int64_t first, std::int64_t count,
                            column_builder& into) {
    if (first < 0 || count < 0 || first > array.length - count)
        layout.refuse("an offset or an index points outside it");
    if (layout.held == arrow_layout::kind::nulls || count == 0) {
        into.add_nulls(static_cast<std::size_t>(count));
        return static_cast<std::size_t>(count);
    }
    arrow_run run{layout, array, into};
    const auto* const validity = array.null_count != 0 ? static_cast<const char*>(array.buffers[0]) : nullptr;
    const std::int64_t end = array.offset + first + count;
    if (validity == nullptr) return run.copy(end - count, end);
    std::size_t bytes = static_cast<std::size_t>(count);
    for (std::int64_t row = end - count; row < end;) {
        const std::int64_t begin = row;
        const bool valid = truth_at(validity, row);
        while (row < end && truth_at(validity, row) == valid) ++row;
        if (valid) {
            bytes += run.copy(begin, row);
        } else {
            into.add_nulls(static_cast<std::size_t>(row - begin));
        }
    }
    return bytes;
}

void require_utf8(const column& copied) {
    const column_layout& layout = column_access::layout(copied);
    for (const column& child : std::span{layout.children, layout.described->children.size()}) require_utf8(child);
    if (!holds_strings(layout.described->type.id)) return;
    const std::span offsets = layout.described->type.id == type_id::category
                                  ? std::span{layout.categories.offsets, layout.categories.count + 1}
                                  : std::span{static_cast<const std::int32_t*>(layout.values), layout.size + 1};
    const std::string_view all{layout.bytes, static_cast<std::size_t>(offsets.back())};
    if (are_all_utf8(all, offsets)) return;
    for (const slice text : copied.strings()) {
        if (find_invalid_utf8(text) == std::string_view::npos) continue;
        throw usage_error{concat("cannot take column ", in_quotes(copied.name()), " from Arrow: ", in_quotes(text),
                                 " is not valid UTF-8; encode binary values first, in Base64 for example")};
    }
}

} // namespace millrace::detail
