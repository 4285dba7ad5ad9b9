#include "table/column_builder.hpp"

#include "text/messages.hpp"
#include "values/values.hpp"

#include <stdexcept>

namespace millrace::detail {
namespace {

std::size_t entry_bytes(type_id type) noexcept {
    if (is_text(type) || type == type_id::list) return sizeof(std::int32_t);
    if (type == type_id::structure) return 0;
    return type == type_id::boolean ? 1 : value_bytes(type);
}

void move_to_larger(pooled_bytes& storage, std::size_t used_bytes, std::size_t wanted_bytes) {
    pooled_bytes larger{wanted_bytes};
    std::copy_n(storage.data(), used_bytes, larger.data());
    storage = std::move(larger);
}

} // namespace

column_builder::column_builder(const field& described)
    : described_{&described}, type_{holds_strings(described.type.id) ? type_id::string : described.type.id},
      width_{entry_bytes(type_)} {
    if (type_ != type_id::structure && described.children.size() != (type_ == type_id::list ? 1 : 0)) {
        throw usage_error{concat("the field ", in_quotes(described.name), " has the wrong number of children: ",
                                 "a list has one, for its items, and only a struct has others")};
    }
    children_.reserve(described.children.size());
    for (const field& child : described.children) children_.emplace_back(child);
}

void column_builder::grow(std::size_t more_rows) {
    // One entry is spare, for the last offset.
    const std::size_t entries = std::max({size_ + more_rows + 1, 2 * (capacity_ + 1), std::size_t{16}});
    validity_.resize(entries / 64 + 1, ~std::uint64_t{0});
    if (width_ != 0) move_to_larger(values_, capacity_ == 0 ? 0 : (size_ + 1) * width_, entries * width_);
    if (has_offsets()) offsets()[0] = 0;
    capacity_ = entries - 1;
}

void column_builder::grow_text(std::size_t kept_bytes, std::size_t more_bytes) {
    if (more_bytes >= most_offset - kept_bytes) refuse_size();
    move_to_larger(text_, kept_bytes, std::min(std::max(kept_bytes + more_bytes + 1, 2 * text_capacity_), most_offset));
    text_capacity_ = std::min(text_.capacity(), most_offset);
}

char* column_builder::extend_text(const char* end, std::size_t bytes) {
    const auto written = static_cast<std::size_t>(end - text_.data());
    if (bytes >= text_capacity_ - written) grow_text(written, bytes);
    return text_.data() + written;
}

void column_builder::refuse_size() const {
    throw std::length_error{concat("column ", in_quotes(described_->name),
                                   " would have more than 2^31 bytes or items in one batch; make smaller batches")};
}

void column_builder::add_nulls(std::size_t count) {
    if (count == 0) return;
    if (count > capacity_ - size_) grow(count);
    const std::size_t end = size_ + count;
    if (has_offsets()) {
        std::fill(offsets() + size_ + 1, offsets() + end + 1, static_cast<std::int32_t>(used_));
    } else {
        std::fill_n(values_.data() + size_ * width_, count * width_, char{0});
    }
    // Clears every bit from the first new row on, and then sets the bits past the last row again.
    validity_[size_ / 64] &= ~(~std::uint64_t{0} << (size_ % 64));
    for (std::size_t word = size_ / 64 + 1; word <= end / 64; ++word) validity_[word] = 0;
    validity_[end / 64] |= ~std::uint64_t{0} << (end % 64);
    size_ = end;
}

void column_builder::add_bytes(const void* value) {
    const std::size_t row = open_row();
    std::memcpy(values_.data() + row * width_, value, width_);
}

void column_builder::add_rows(const column& from, std::size_t first, std::size_t count) {
    if (count == 0) return;
    if (count > capacity_ - size_) grow(count);
    const column_layout& source = column_access::layout(from);
    if (described_->type.id == type_id::category) {
        for (std::size_t row = first; row < first + count; ++row)
            bit_at(source.validity, row) ? add_text(text_at(source, row)) : add_nulls(1);
        return;
    }
    if (has_offsets()) {
        const std::int32_t* const ends = static_cast<const std::int32_t*>(source.values) + first;
        const auto start = static_cast<std::size_t>(ends[0]);
        const auto length = static_cast<std::size_t>(ends[count] - ends[0]);
        if (length > most_offset - used_) refuse_size();
        if (type_ == type_id::list) {
            children_.front().add_rows(*source.children, start, length);
        } else {
            std::copy_n(source.bytes + start, length, text_room(length));
        }
        const std::int32_t shift = static_cast<std::int32_t>(used_) - ends[0];
        std::transform(ends + 1, ends + count + 1, offsets() + size_ + 1,
                       [=](std::int32_t end) { return end + shift; });
        used_ += length;
    } else if (type_ == type_id::structure) {
        for (std::size_t member = 0; member < children_.size(); ++member) {
            children_[member].pad_to(size_);
            children_[member].add_rows(source.children[member], first, count);
        }
    } else if (type_ == type_id::boolean) {
        for (std::size_t row = 0; row < count; ++row)
            values_.data()[size_ + row] = static_cast<char>(bit_at(source.values, first + row));
    } else {
        std::memcpy(values_.data() + size_ * width_, static_cast<const char*>(source.values) + first * width_,
                    count * width_);
    }
    for (std::size_t row = 0; source.null_count != 0 && row < count; ++row) {
        if (!bit_at(source.validity, first + row)) set_null(size_ + row);
    }
    size_ += count;
}

void column_builder::truncate(std::size_t rows) noexcept {
    if (rows < size_) {
        validity_[rows / 64] |= ~std::uint64_t{0} << (rows % 64);
        for (std::size_t word = rows / 64 + 1; word <= size_ / 64; ++word) validity_[word] = ~std::uint64_t{0};
        if (has_offsets()) used_ = static_cast<std::size_t>(offsets()[rows]);
        while (!stated_nulls_.empty() && stated_nulls_.back() >= rows) stated_nulls_.pop_back();
        size_ = rows;
    }
    for (column_builder& child : children_) child.truncate(type_ == type_id::list ? used_ : size_);
}

} // namespace millrace::detail
