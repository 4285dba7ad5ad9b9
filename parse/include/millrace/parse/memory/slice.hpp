#pragma once

#include <millrace/parse/detail/generation.hpp>

#include <algorithm>
#include <iosfwd>
#include <ranges>
#include <span>
#include <string_view>

namespace millrace {

/// Borrowed elements that know when their owner has moved, changed or freed them. Every access checks for such a
/// change, in release builds too, and throws stale_slice. The check is not a lock, and what view(), data() and begin()
/// return is not checked again.
template <class T>
    requires std::is_object_v<T>
class basic_slice {
    static constexpr bool is_text = std::same_as<std::remove_const_t<T>, char>;

public:
    using value_type = std::remove_const_t<T>;
    /// std::string_view for text, and otherwise a span.
    using view_type = std::conditional_t<is_text, std::string_view, std::span<const value_type>>;
    static constexpr std::size_t npos = std::string_view::npos;

    basic_slice() noexcept = default;
    basic_slice(T* data, std::size_t size, detail::stamp stamp) noexcept : data_{data}, size_{size}, stamp_{stamp} {}

    operator basic_slice<const value_type>() const noexcept
        requires(!std::is_const_v<T>)
    {
        return {data_, size_, stamp_};
    }

    [[nodiscard]] bool valid() const noexcept { return stamp_.valid(); }
    [[nodiscard]] std::size_t size() const noexcept { return size_; }
    [[nodiscard]] bool empty() const noexcept { return size_ == 0; }

    [[nodiscard]] T* data() const {
        stamp_.check();
        return data_;
    }
    [[nodiscard]] view_type view() const { return {data(), size_}; }
    operator view_type() const { return view(); }
    [[nodiscard]] T* begin() const { return data(); }
    [[nodiscard]] T* end() const { return data() + size_; }

    /// Throws std::out_of_range past the end.
    T& operator[](std::size_t index) const {
        T* first = data();
        detail::check_index(index, size_);
        return first[index];
    }

    /// As string_view::substr: `length` is cut to fit, and an `offset` past the end throws.
    [[nodiscard]] basic_slice subslice(std::size_t offset, std::size_t length = npos) const {
        T* first = data();
        if (offset > size_) detail::throw_out_of_range(offset, size_);
        return {first + offset, std::min(length, size_ - offset), stamp_};
    }

    /// find() and rfind() behave as those of std::string_view do.
    template <class Wanted>
        requires is_text && requires(std::string_view text, const Wanted& wanted) { text.find(wanted); }
    [[nodiscard]] std::size_t find(const Wanted& wanted, std::size_t from = 0) const {
        return view().find(wanted, from);
    }
    template <class Wanted>
        requires is_text && requires(std::string_view text, const Wanted& wanted) { text.rfind(wanted); }
    [[nodiscard]] std::size_t rfind(const Wanted& wanted, std::size_t from = npos) const {
        return view().rfind(wanted, from);
    }

    template <std::convertible_to<view_type> Other>
    bool operator==(const Other& other) const {
        return std::ranges::equal(view(), view_type{other});
    }
    template <std::convertible_to<std::string_view> Other>
        requires is_text
    std::strong_ordering operator<=>(const Other& other) const {
        return view() <=> std::string_view{other};
    }

private:
    T* data_ = nullptr;
    std::size_t size_ = 0;
    detail::stamp stamp_;
};

using slice = basic_slice<const char>;
using mutable_slice = basic_slice<char>;

template <class Traits, class T>
    requires std::same_as<std::remove_const_t<T>, char>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, const basic_slice<T>& text) {
    return out << text.view();
}

} // namespace millrace

template <class T>
inline constexpr bool std::ranges::enable_borrowed_range<millrace::basic_slice<T>> = true;
template <class T>
inline constexpr bool std::ranges::enable_view<millrace::basic_slice<T>> = true;

/// A slice has the same hash as a std::string_view of the same text.
template <class T>
    requires std::same_as<std::remove_const_t<T>, char>
struct std::hash<millrace::basic_slice<T>> {
    std::size_t operator()(const millrace::basic_slice<T>& text) const {
        return std::hash<std::string_view>{}(text.view());
    }
};
