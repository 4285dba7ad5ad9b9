#pragma once

#include <millrace/parse/detail/checked_storage.hpp>
#include <millrace/parse/detail/index_iterator.hpp>

#include <initializer_list>
#include <optional>
#include <vector>

namespace millrace {

/// Rows of any length in one allocation, handed out as checked slices. The slices go stale when the array grows past
/// its capacity, loses a row, is cleared, compacted, shrunk, assigned to or destroyed. Moving the array keeps them
/// valid. An index past the end throws std::out_of_range.
template <class T>
    requires std::is_trivially_copyable_v<T>
class jagged_array {
public:
    using value_type = basic_slice<const T>;
    /// std::string_view for text, and otherwise a span.
    using row_view = typename value_type::view_type;
    using const_iterator = detail::index_iterator<const jagged_array*>;

    /// Copies a row, which may be one of this array's own, and gives its index.
    std::size_t push_back(row_view row) {
        const std::size_t offset = elements_.size();
        elements_.append(row);
        rows_.emplace_back(offset, row.size());
        return rows_.size() - 1;
    }
    std::size_t push_back(std::initializer_list<T> row) { return push_back(row_view{row.begin(), row.size()}); }

    /// Copies all the rows of `other`.
    void append(const jagged_array& other) {
        const std::size_t offset = elements_.size();
        const std::size_t first = size();
        elements_.append(other.elements_.part(0, other.elements_.size()).view());
        rows_.resize(first + other.size());
        for (std::size_t at = first; at < size(); ++at)
            rows_[at] = {offset + other.rows_[at - first].first, other.rows_[at - first].second};
    }

    value_type operator[](std::size_t index) const { return row_at(index); }
    basic_slice<T> operator[](std::size_t index) { return row_at(index); }
    [[nodiscard]] value_type back() const { return row_at(empty() ? 0 : size() - 1); }

    [[nodiscard]] const_iterator begin() const noexcept { return {this, 0}; }
    [[nodiscard]] const_iterator end() const noexcept { return {this, size()}; }

    /// Returns the index of the first row that equals `row`, searching from the index `from`.
    [[nodiscard]] std::optional<std::size_t> find(row_view row, std::size_t from = 0) const {
        for (; from < size(); ++from) {
            if ((*this)[from] == row) return from;
        }
        return std::nullopt;
    }

    /// Removes `count` rows. Their elements stay as a gap until compact().
    void erase(std::size_t index, std::size_t count = 1) {
        if (index > size() || count > size() - index)
            detail::throw_out_of_range(std::max(index, index + count - 1), size());
        const auto first = rows_.begin() + static_cast<std::ptrdiff_t>(index);
        rows_.erase(first, first + static_cast<std::ptrdiff_t>(count));
        elements_.truncate(empty() ? 0 : rows_.back().first + rows_.back().second);
    }

    void clear() noexcept {
        rows_.clear();
        elements_.truncate(0);
    }

    /// Closes the gaps that erase() left, in place.
    void compact() {
        T* const all = elements_.part(0, 0).data();
        std::size_t used = 0;
        for (auto& [offset, length] : rows_) {
            if (offset != used) std::copy_n(all + offset, length, all + used);
            offset = std::exchange(used, used + length);
        }
        elements_.truncate(used);
    }

    void reserve(std::size_t rows, std::size_t elements) {
        rows_.reserve(rows);
        elements_.reserve(elements);
    }

    /// Compacts, and gives back the spare memory.
    void shrink_to_fit() {
        compact();
        rows_.shrink_to_fit();
        elements_.shrink_to_fit();
    }

    /// The number of rows.
    [[nodiscard]] std::size_t size() const noexcept { return rows_.size(); }
    [[nodiscard]] bool empty() const noexcept { return rows_.empty(); }
    /// These give the number of elements in use, gaps included, and the number that fit without growing.
    [[nodiscard]] std::size_t element_count() const noexcept { return elements_.size(); }
    [[nodiscard]] std::size_t element_capacity() const noexcept { return elements_.capacity(); }

private:
    [[nodiscard]] basic_slice<T> row_at(std::size_t index) const {
        detail::check_index(index, size());
        return elements_.part(rows_[index].first, rows_[index].second);
    }

    std::vector<std::pair<std::size_t, std::size_t>> rows_; ///< Offset and length.
    detail::checked_storage<T> elements_;
};

using string_list = jagged_array<char>;

} // namespace millrace
