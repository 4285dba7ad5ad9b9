#pragma once

#include "memory/pooled_bytes.hpp"
#include "table/batch_data.hpp"

#include <cstring>

namespace millrace::detail {

/// Builds one growing column of any type, in Arrow's layout. The caller adds values of the column's own type: nothing
/// here checks the type. After an exception the builder can still be truncated, and then used again.
///
/// A column may lag behind its table or struct. The rows that it lacks are null: pad_to() adds them, and must come
/// before the next value. So a row costs only as much as it holds, however many columns there are.
class column_builder {
public:
    /// `described` must outlive the builder. Throws usage_error if the field's children do not suit its type.
    explicit column_builder(const field& described);

    [[nodiscard]] const field& described() const noexcept { return *described_; }
    [[nodiscard]] std::size_t size() const noexcept { return size_; }

    /// Returns a struct's members, or a list's one column of items.
    [[nodiscard]] std::span<column_builder> children() noexcept { return children_; }

    /// Adds nulls until there are `rows` rows.
    void pad_to(std::size_t rows) {
        if (size_ < rows) add_nulls(rows - size_);
    }
    void add_nulls(std::size_t count);
    /// Adds a null that the input stated explicitly. Any other null stands for an absent key.
    void add_stated_null() {
        add_nulls(1);
        stated_nulls_.push_back(size_ - 1);
    }

    template <fixed_width_value T>
    void add(T value) {
        const std::size_t row = open_row();
        std::memcpy(values_.data() + row * sizeof(T), &value, sizeof(T));
    }
    /// Adds a value from its bytes, such as those of a value_slot. A bool is one byte here.
    void add_bytes(const void* value);
    void add_bool(bool value) {
        const std::size_t row = open_row();
        values_.data()[row] = static_cast<char>(value);
    }

    /// Adds a string, a category or JSON. Throws std::length_error when the column would pass 2 GiB.
    void add_text(std::string_view text) { end_text(std::ranges::copy(text, text_room(text.size())).out); }
    /// Starts adding a text in two steps: write at most `bytes` bytes at the result, and then call end_text().
    char* text_room(std::size_t bytes) {
        if (bytes >= text_capacity_ - used_) [[unlikely]]
            grow_text(used_, bytes);
        return text_.data() + used_;
    }
    /// Returns the end of the room that text_room() gave.
    [[nodiscard]] const char* text_limit() const noexcept { return text_.data() + text_capacity_; }
    /// Makes more room for a text that has been written up to `end`. The text may move, so the new `end` is returned.
    char* extend_text(const char* end, std::size_t bytes);
    void end_text(const char* end) { end_row_at(static_cast<std::size_t>(end - text_.data())); }

    /// Adds a list that holds the items added since the previous list.
    void end_list() { end_list_at(children_.front().size_); }
    /// Adds a list that ends before the item `end`. Use this when the items of several lists were added at once.
    void end_list_at(std::size_t end) {
        if (end > most_offset) refuse_size();
        end_row_at(end);
    }
    /// Adds a struct that is not null. Its members may be added before or after, but before any truncate().
    void add_struct() { open_row(); }

    /// Adds `count` rows of a column of the same type, from row `first`.
    void add_rows(const column& from, std::size_t first, std::size_t count);

    /// Replaces a fixed-width value that was already added with a null.
    void replace_with_null(std::size_t row) noexcept {
        std::fill_n(values_.data() + row * width_, width_, char{0});
        set_null(row);
    }

    /// Keeps at most `rows` rows, and drops all that was added for later or unfinished rows.
    void truncate(std::size_t rows) noexcept;

private:
    friend class table_builder;

    static constexpr std::size_t most_offset = 0x7fff'ffff;

    std::size_t open_row() {
        if (size_ == capacity_) [[unlikely]]
            grow(1);
        return size_++;
    }
    void end_row_at(std::size_t offset) {
        const std::size_t row = open_row();
        offsets()[row + 1] = static_cast<std::int32_t>(offset);
        used_ = offset;
    }
    [[nodiscard]] std::int32_t* offsets() const noexcept { return values_.data<std::int32_t>(); }
    [[nodiscard]] bool has_offsets() const noexcept { return is_text(type_) || type_ == type_id::list; }
    void set_null(std::size_t row) noexcept { validity_[row / 64] &= ~(std::uint64_t{1} << (row % 64)); }
    void grow(std::size_t more_rows);
    void grow_text(std::size_t kept_bytes, std::size_t more_bytes);
    [[noreturn]] void refuse_size() const;

    std::size_t size_ = 0;
    std::size_t capacity_ = 0;
    pooled_bytes values_;  ///< A bool takes a byte. Offsets have one entry more than there are rows.
    std::size_t used_ = 0; ///< The last offset.
    std::size_t text_capacity_ = 0;
    pooled_bytes text_;
    std::vector<std::uint64_t> validity_;   ///< Bits past the last row are set, so only a null changes the bitmap.
    std::vector<std::size_t> stated_nulls_; ///< The rows of the stated nulls, in order.
    std::vector<column_builder> children_;
    const field* described_;
    type_id type_;      ///< A category is built as a string, and gets its codes when the batch is finished.
    std::size_t width_; ///< The size of an entry in values_.
};

} // namespace millrace::detail
