#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <string_view>

namespace millrace {

/// A delimiter or a comment mark: unset, a `char`, or a text such as "||". It is a std::optional<char>
/// in every way. For a text of several bytes, that optional holds a byte which no mark can be.
class text_mark : public std::optional<char> {
public:
    text_mark() noexcept {} // NOLINT(modernize-use-equals-default): see read_options.

    template <std::convertible_to<std::optional<char>> Byte>
        requires(!std::same_as<Byte, text_mark>)
    text_mark(const Byte& byte) noexcept : std::optional<char>{byte} {}

    template <std::convertible_to<std::string_view> Text>
    text_mark(const Text& text) : text_{std::string_view{text}} {
        emplace(text_.size() == 1 ? text_.front() : several_bytes);
    }

    /// Empty if it is unset.
    [[nodiscard]] std::string_view text() const noexcept {
        if (!has_value()) return {};
        return **this == several_bytes ? std::string_view{text_} : std::string_view{&**this, 1};
    }

    template <std::convertible_to<text_mark> Other>
    friend bool operator==(const text_mark& left, const Other& right) {
        return left.equals(right);
    }
    // Without this one, std::optional would take a mark for a value.
    friend bool operator==(const text_mark& left, const std::optional<char>& right) { return left.equals(right); }

private:
    static constexpr char several_bytes = '\xFF';

    [[nodiscard]] bool equals(const text_mark& other) const noexcept {
        return has_value() == other.has_value() && text() == other.text();
    }

    std::string text_;
};

} // namespace millrace
