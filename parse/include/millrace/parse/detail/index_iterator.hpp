#pragma once

#include <compare>
#include <cstddef>
#include <iterator>
#include <utility>

namespace millrace::detail {

/// A random-access iterator over anything with operator[], so each access makes that operator's checks. `Handle` is a
/// pointer to the range, or a copy of the range if the range is cheap to copy and only borrows.
template <class Handle>
class index_iterator {
    static decltype(auto) element(const Handle& range, std::size_t index) {
        if constexpr (std::is_pointer_v<Handle>) {
            return (*range)[index];
        } else {
            return range[index];
        }
    }

public:
    using reference = decltype(element(std::declval<const Handle&>(), 0));
    using value_type = std::remove_cvref_t<reference>;
    using difference_type = std::ptrdiff_t;
    using iterator_category = std::random_access_iterator_tag;

    index_iterator() = default;
    index_iterator(Handle range, std::size_t index) noexcept
        : range_{range}, index_{static_cast<difference_type>(index)} {}

    reference operator*() const { return element(range_, static_cast<std::size_t>(index_)); }
    reference operator[](difference_type step) const { return *(*this + step); }

    index_iterator& operator+=(difference_type step) noexcept {
        index_ += step;
        return *this;
    }
    index_iterator& operator-=(difference_type step) noexcept { return *this += -step; }
    index_iterator& operator++() noexcept { return *this += 1; }
    index_iterator& operator--() noexcept { return *this -= 1; }
    index_iterator operator++(int) noexcept { return std::exchange(*this, *this + 1); }
    index_iterator operator--(int) noexcept { return std::exchange(*this, *this - 1); }

    friend index_iterator operator+(index_iterator at, difference_type step) noexcept { return at += step; }
    friend index_iterator operator+(difference_type step, index_iterator at) noexcept { return at += step; }
    friend index_iterator operator-(index_iterator at, difference_type step) noexcept { return at -= step; }
    friend difference_type operator-(const index_iterator& a, const index_iterator& b) noexcept {
        return a.index_ - b.index_;
    }
    friend bool operator==(const index_iterator& a, const index_iterator& b) noexcept { return a.index_ == b.index_; }
    friend std::strong_ordering operator<=>(const index_iterator& a, const index_iterator& b) noexcept {
        return a.index_ <=> b.index_;
    }

private:
    Handle range_{};
    difference_type index_ = 0;
};

} // namespace millrace::detail
