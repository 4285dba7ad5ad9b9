#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <string_view>

namespace millrace {

/// A delimiter or a comment mark: unset, a `char`, or a text such as "||".
class text_mark {
public:
    text_mark() noexcept {} // NOLINT(modernize-use-equals-default): see read_options.
    text_mark(std::nullopt_t /*unset*/) noexcept {}
    text_mark(char byte) : text_{std::in_place, 1, byte} {}

    template <std::convertible_to<std::string_view> Text>
    text_mark(const Text& text) : text_{std::string_view{text}} {}

    [[nodiscard]] bool has_value() const noexcept { return text_.has_value(); }
    explicit operator bool() const noexcept { return has_value(); }

    /// Empty if the mark is unset.
    [[nodiscard]] std::string_view text() const noexcept { return text_ ? *text_ : std::string_view{}; }

    bool operator==(const text_mark&) const = default;

private:
    std::optional<std::string> text_;
};

} // namespace millrace
