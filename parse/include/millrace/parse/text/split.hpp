#pragma once

#include <millrace/parse/detail/words.hpp>
#include <millrace/parse/text/strip.hpp>

#include <array>
#include <bit>
#include <cstring>
#include <iterator>
#include <vector>

namespace millrace {

/// A delimiter that is any one of some bytes.
class any_of {
public:
    explicit constexpr any_of(std::string_view bytes) noexcept {
        for (const char each : bytes) members_[index_of(each) / 64] |= std::uint64_t{1} << (index_of(each) % 64);
    }
    [[nodiscard]] constexpr bool contains(char byte) const noexcept {
        return (members_[index_of(byte) / 64] >> (index_of(byte) % 64) & 1U) != 0;
    }

private:
    static constexpr unsigned index_of(char byte) noexcept { return static_cast<unsigned char>(byte); }
    std::array<std::uint64_t, 4> members_{};
};

inline constexpr any_of whitespace{ascii_whitespace};

enum class empty_fields : std::uint8_t { keep, drop };

/// A char, a string that is not empty, or any_of.
template <class Delimiter>
concept text_delimiter = std::same_as<Delimiter, char> || std::same_as<Delimiter, any_of> ||
                         std::convertible_to<const Delimiter&, std::string_view>;

namespace detail {

// Each overload returns the position of the next delimiter, or the size of the text if there is none.
inline std::size_t find_delimiter(std::string_view text, std::size_t at, std::string_view mark) noexcept {
    return std::min(text.find(mark, at), text.size());
}
inline std::size_t find_delimiter(std::string_view text, std::size_t at, const any_of& marks) noexcept {
    while (at < text.size() && !marks.contains(text[at])) ++at;
    return at;
}
/// Most fields are too short to pay for a call of memchr, so all the marks in 64 bytes are found at once.
struct byte_finder {
    byte_finder(char wanted = 0) noexcept : mark{wanted} {}

    char mark;
    std::size_t searched = 0;
    std::uint64_t found = 0; ///< Marks in the 64 bytes before `searched` that have not been returned yet.
};

inline std::size_t find_delimiter(std::string_view text, std::size_t /*after_the_last*/, byte_finder& marks) noexcept {
    for (; marks.found == 0; marks.searched += 64) {
        if (marks.searched >= text.size()) return text.size();
        marks.found = matches_in(text.substr(marks.searched), marks.mark);
    }
    return marks.searched - 64 + std::countr_zero(std::exchange(marks.found, marks.found & (marks.found - 1)));
}

/// Handles the commonest case. A line mostly has as many fields as the previous line, so the old fields are overwritten
/// in place.
inline void split_views(std::vector<std::string_view>& fields, std::string_view text, char mark) {
    std::string_view* next = fields.data();
    std::string_view* room = next + fields.size();
    const char* begin = text.data();
    const auto add = [&](const char* end) {
        if (next == room) [[unlikely]] {
            next = &fields.emplace_back();
            room = next + 1;
        }
        *next++ = {begin, end};
    };
    for (std::size_t at = 0; at < text.size(); at += 64) {
        for (std::uint64_t marks = matches_in({&text[at], text.size() - at}, mark); marks != 0; marks &= marks - 1) {
            const char* const end = &text[at] + std::countr_zero(marks);
            add(end);
            begin = end + 1;
        }
    }
    add(text.data() + text.size());
    if (next != room) fields.resize(static_cast<std::size_t>(next - fields.data()));
}

template <class Text>
using field_t = std::conditional_t<text_slice<std::remove_cvref_t<Text>>, std::remove_cvref_t<Text>, std::string_view>;
template <class Delimiter>
using mark_t = std::conditional_t<std::convertible_to<const Delimiter&, std::string_view>, std::string_view,
                                  std::conditional_t<std::same_as<Delimiter, char>, byte_finder, Delimiter>>;

/// Text that a view can safely refer to: not a temporary string.
template <class Text>
concept borrowable_text = std::convertible_to<Text, std::string_view> &&
                          (std::ranges::borrowed_range<Text> || std::is_pointer_v<std::decay_t<Text>>);

template <class Field, class Mark>
class field_iterator {
public:
    using value_type = Field;
    using difference_type = std::ptrdiff_t;

    field_iterator() = default;
    field_iterator(Field text, Mark mark, empty_fields empties) : text_{text}, mark_{mark}, empties_{empties} {
        if constexpr (std::same_as<Mark, std::string_view>) {
            if (mark.empty()) throw usage_error{"split needs a delimiter that is not empty"};
            mark_bytes_ = mark.size();
        }
        find_from(0);
    }

    Field operator*() const {
        if constexpr (text_slice<Field>) {
            return text_.subslice(begin_, end_ - begin_);
        } else {
            return {text_.data() + begin_, end_ - begin_};
        }
    }
    field_iterator& operator++() {
        find_from(end_ + mark_bytes_);
        return *this;
    }
    field_iterator operator++(int) { return std::exchange(*this, std::next(*this)); }

    bool operator==(const field_iterator& other) const noexcept { return begin_ == other.begin_; }
    bool operator==(std::default_sentinel_t /*end*/) const noexcept { return begin_ > text_.size(); }

    using iterator_category = std::forward_iterator_tag;

private:
    void find_from(std::size_t at) {
        const std::string_view text = text_;
        for (begin_ = at; begin_ <= text.size(); begin_ = end_ + mark_bytes_) {
            end_ = find_delimiter(text, begin_, mark_);
            if (end_ != begin_ || empties_ == empty_fields::keep) break;
        }
    }

    Field text_;
    Mark mark_{std::conditional_t<std::same_as<Mark, byte_finder>, char, std::string_view>{}};
    empty_fields empties_ = empty_fields::keep;
    std::size_t mark_bytes_ = 1;
    std::size_t begin_ = 0;
    std::size_t end_ = 0;
};

} // namespace detail

/// The fields of `text`, found as they are asked for. A slice gives slices, and other text gives std::string_view.
/// Quotes mean nothing here: use read_records for quoted fields. With empty fields kept, n delimiters give n + 1
/// fields. The text and a string delimiter must outlive the range.
template <detail::borrowable_text Text, text_delimiter Delimiter>
std::ranges::subrange<detail::field_iterator<detail::field_t<Text>, detail::mark_t<Delimiter>>, std::default_sentinel_t>
split(Text&& text, const Delimiter& delimiter, empty_fields empties = empty_fields::keep) {
    using iterator = detail::field_iterator<detail::field_t<Text>, detail::mark_t<Delimiter>>;
    return {iterator{text, delimiter, empties}, std::default_sentinel};
}

/// The words between runs of whitespace.
template <detail::borrowable_text Text>
std::ranges::subrange<detail::field_iterator<detail::field_t<Text>, any_of>, std::default_sentinel_t>
split(Text&& text) {
    return split(text, whitespace, empty_fields::drop);
}

/// Splits as split() does, but into `fields`, whose content is replaced and whose memory is reused.
template <class Field, detail::borrowable_text Text, text_delimiter Delimiter>
    requires std::convertible_to<detail::field_t<Text>, Field>
void split_into(std::vector<Field>& fields, Text&& text, const Delimiter& delimiter,
                empty_fields empties = empty_fields::keep) {
    if constexpr (std::same_as<Delimiter, char> && std::same_as<Field, std::string_view>) {
        if (empties == empty_fields::keep) return detail::split_views(fields, text, delimiter);
    }
    fields.clear();
    for (const auto each : split(text, delimiter, empties)) fields.emplace_back(each);
}

} // namespace millrace
