#pragma once

#include <millrace/parse/detail/index_iterator.hpp>
#include <millrace/parse/detail/record_layout.hpp>
#include <millrace/parse/memory/slice.hpp>
#include <millrace/parse/read/position.hpp>

#include <memory>

namespace millrace {

/// The fields of one record, without their quotes. A record borrows from its block, and throws stale_slice once the
/// block is gone.
class record {
public:
    record() noexcept = default;
    record(const detail::record_layout& block, detail::record_span fields) noexcept
        : text_{block.text}, ends_{block.ends + fields.first}, size_{fields.count}, marks_{block.marks},
          stamp_{block.borrowed} {}

    [[nodiscard]] std::size_t size() const noexcept { return size_; }

    /// Throws std::out_of_range past the last field.
    slice operator[](std::size_t index) const {
        stamp_.check();
        detail::check_index(index, size_);
        const std::string_view field = detail::field_at(text_, ends_ + index, marks_);
        return {field.data(), field.size(), stamp_};
    }

    [[nodiscard]] detail::index_iterator<record> begin() const noexcept;
    [[nodiscard]] detail::index_iterator<record> end() const noexcept;

private:
    const char* text_ = nullptr;
    const std::uint32_t* ends_ = nullptr;
    std::uint32_t size_ = 0;
    unsigned marks_ = 0;
    detail::stamp stamp_;
};

inline detail::index_iterator<record> record::begin() const noexcept { return {*this, 0}; }
inline detail::index_iterator<record> record::end() const noexcept { return {*this, size_}; }

/// Consecutive lines or records. A block owns its bytes, which its copies share, and may outlive its
/// reader and its context.
template <class Item>
    requires std::same_as<Item, slice> || std::same_as<Item, record>
class basic_block {
    struct items {
        detail::record_layout layout;

        Item operator[](std::size_t index) const {
            layout.borrowed.check();
            detail::check_index(index, layout.size);
            if constexpr (std::same_as<Item, record>) {
                return {layout, layout.records[index]};
            } else {
                const std::string_view line =
                    detail::field_at(layout.text, layout.ends + layout.records[index].first, 0);
                return {line.data(), line.size(), layout.borrowed};
            }
        }
    };

public:
    using iterator = detail::index_iterator<items>;

    basic_block() noexcept = default;
    basic_block(std::shared_ptr<const void> owner, const detail::record_layout& layout,
                millrace::position after = {}) noexcept
        : owner_{std::move(owner)}, items_{layout}, position_{std::move(after)} {}

    [[nodiscard]] std::size_t size() const noexcept { return owner_ ? items_.layout.size : 0; }
    [[nodiscard]] bool empty() const noexcept { return size() == 0; }

    /// The line of the input, from 1, where the first item starts.
    [[nodiscard]] std::uint64_t first_line() const noexcept { return items_.layout.first_line; }

    /// The position of the read after this block. A fold's steps run out of order, so their blocks have the start
    /// position.
    [[nodiscard]] const millrace::position& position() const noexcept { return position_; }

    /// Throws std::out_of_range past the end.
    Item operator[](std::size_t index) const { return items_[index]; }
    [[nodiscard]] iterator begin() const noexcept { return {items_, 0}; }
    [[nodiscard]] iterator end() const noexcept { return {items_, size()}; }

private:
    std::shared_ptr<const void> owner_;
    items items_;
    millrace::position position_;
};

/// Lines without their line ends, empty ones included.
using line_block = basic_block<slice>;
using record_block = basic_block<record>;

} // namespace millrace
