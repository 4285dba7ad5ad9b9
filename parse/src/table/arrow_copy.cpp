#include "table/arrow_copy.hpp"

#include "table/arrow_values.hpp"
#include "table/arrow_views.hpp"
#include "text/json_text.hpp"
#include "text/messages.hpp"
#include "text/utf8.hpp"

namespace millrace::detail {
namespace {

/// Copies rows that are not null. Row numbers count from the start of the array's buffers, so its offset is included.
class arrow_run {
public:
    arrow_run(const arrow_layout& layout, const ArrowArray& array, column_builder& into) noexcept
        : layout_{layout}, array_{array}, into_{into} {}

    void copy(std::int64_t begin, std::int64_t end) {
        using kind = arrow_layout::kind;
        switch (layout_.held) {
        case kind::texts: return copy_texts(begin, end);
        case kind::text_views: return copy_views(begin, end);
        case kind::fixed_texts: return copy_fixed_texts(begin, end);
        case kind::lists:
        case kind::fixed_lists: return copy_lists(begin, end);
        case kind::list_views: return copy_list_views(begin, end);
        case kind::structs: return copy_structs(begin, end);
        case kind::dictionary: return copy_from_dictionary(begin, end);
        default: return convert_arrow_values(layout_, buffer(1), begin, end, into_);
        }
    }

private:
    [[nodiscard]] const char* buffer(std::int64_t index) const noexcept {
        return static_cast<const char*>(array_.buffers[index]);
    }
    [[nodiscard]] std::int64_t offset_at(std::int64_t row) const noexcept {
        return signed_at(buffer(1), layout_.width, row);
    }

    [[nodiscard]] bool is_json() const noexcept { return layout_.type.id == type_id::json; }

    void require_ascending_offsets(std::int64_t begin, std::int64_t end, std::int64_t last) const {
        bool ascend = offset_at(begin) >= 0 && offset_at(end) <= last;
        for (std::int64_t row = begin; row < end; ++row) ascend &= offset_at(row) <= offset_at(row + 1);
        if (!ascend) layout_.refuse("its offsets do not ascend");
    }

    void add_text(const char* start, std::int64_t size) {
        const std::string_view text{start, static_cast<std::size_t>(size)};
        if (!is_json()) return into_.add_text(text);
        char* const room = into_.text_room(text.size());
        if (!is_json_value(text)) layout_.refuse(in_quotes(text) + " is not one JSON value");
        into_.end_text(copy_compact_json(text, room));
    }

    void copy_texts(std::int64_t begin, std::int64_t end) {
        require_ascending_offsets(begin, end, buffer(2) != nullptr ? offset_at(array_.offset + array_.length) : 0);
        if (is_json()) {
            for (std::int64_t row = begin; row < end; ++row)
                add_text(buffer(2) + offset_at(row), offset_at(row + 1) - offset_at(row));
            return;
        }
        const std::int64_t first = offset_at(begin);
        const auto bytes = static_cast<std::size_t>(offset_at(end) - first);
        char* const room = into_.text_room(bytes);
        std::copy_n(buffer(2) + first, bytes, room);
        for (std::int64_t row = begin; row < end; ++row) into_.end_text(room + (offset_at(row + 1) - first));
    }

    void copy_fixed_texts(std::int64_t begin, std::int64_t end) {
        const auto size = static_cast<std::int64_t>(layout_.width);
        for (std::int64_t row = begin; row < end; ++row) add_text(buffer(1) + row * size, size);
    }

    void copy_views(std::int64_t begin, std::int64_t end) {
        // Most strings are shorter than this, and a copy of a fixed size is two moves and no call.
        constexpr std::size_t fixed_copy_bytes = 32;
        const arrow_view_reader views{array_};
        const bool is_plain = !is_json();
        for (std::int64_t row = begin; row < end; ++row) {
            const auto [start, size, readable] = views[row];
            if (size > readable) layout_.refuse("a string lies outside its buffers");
            if (is_plain && size <= std::int64_t{fixed_copy_bytes} && readable >= std::int64_t{fixed_copy_bytes})
                [[likely]] {
                char* const room = into_.text_room(fixed_copy_bytes);
                std::memcpy(room, start, fixed_copy_bytes);
                into_.end_text(room + size);
            } else {
                add_text(start, size);
            }
        }
    }

    void copy_items(std::int64_t first, std::int64_t count) {
        copy_from_arrow(layout_.children.front(), **array_.children, first, count, into_.children().front());
    }

    // The items of consecutive lists are consecutive too, so they are copied at once.
    void copy_lists(std::int64_t begin, std::int64_t end) {
        const bool is_fixed = layout_.held == arrow_layout::kind::fixed_lists;
        if (!is_fixed) require_ascending_offsets(begin, end, std::numeric_limits<std::int64_t>::max());
        const auto start_of = [&](std::int64_t row) {
            return is_fixed ? row * static_cast<std::int64_t>(layout_.width) : offset_at(row);
        };
        const std::int64_t first = start_of(begin);
        const std::size_t items_before = into_.children().front().size();
        copy_items(first, start_of(end) - first);
        for (std::int64_t row = begin; row < end; ++row)
            into_.end_list_at(items_before + static_cast<std::size_t>(start_of(row + 1) - first));
    }

    void copy_list_views(std::int64_t begin, std::int64_t end) {
        for (std::int64_t row = begin; row < end; ++row) {
            copy_items(offset_at(row), signed_at(buffer(2), layout_.width, row));
            into_.end_list();
        }
    }

    void copy_structs(std::int64_t begin, std::int64_t end) {
        for (std::size_t index = 0; index < layout_.children.size(); ++index) {
            column_builder& member = into_.children()[index];
            member.pad_to(into_.size());
            copy_from_arrow(layout_.children[index], *array_.children[index], begin, end - begin, member);
        }
        for (std::int64_t row = begin; row < end; ++row) into_.add_struct();
    }

    void copy_from_dictionary(std::int64_t begin, std::int64_t end) {
        for (std::int64_t row = begin; row < end; ++row)
            copy_from_arrow(layout_.children.back(), *array_.dictionary, dictionary_index_at(layout_, array_, row), 1,
                            into_);
    }

    const arrow_layout& layout_;
    const ArrowArray& array_;
    column_builder& into_;
};

} // namespace

void copy_from_arrow(const arrow_layout& layout, const ArrowArray& array, std::int64_t first, std::int64_t count,
                     column_builder& into) {
    if (first < 0 || count < 0 || first > array.length - count)
        layout.refuse("an offset or an index points outside it");
    if (layout.held == arrow_layout::kind::nulls || count == 0) return into.add_nulls(static_cast<std::size_t>(count));
    arrow_run run{layout, array, into};
    const char* const validity = validity_of(array);
    const std::int64_t begin = array.offset + first;
    const std::int64_t end = begin + count;
    if (validity == nullptr) return run.copy(begin, end);
    // Any bytes are a valid number, so one copy can take the values under the nulls too.
    const bool is_copied_whole = layout.held == arrow_layout::kind::same;
    const std::size_t rows_before = into.size();
    if (is_copied_whole) run.copy(begin, end);
    for (std::int64_t row = begin; row < end;) {
        const std::int64_t run_end = end_of_equal_bits(validity, row, end);
        if (arrow_bit_at(validity, row)) {
            if (!is_copied_whole) run.copy(row, run_end);
        } else if (is_copied_whole) {
            for (; row < run_end; ++row) into.replace_with_null(rows_before + static_cast<std::size_t>(row - begin));
        } else {
            into.add_nulls(static_cast<std::size_t>(run_end - row));
        }
        row = run_end;
    }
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
