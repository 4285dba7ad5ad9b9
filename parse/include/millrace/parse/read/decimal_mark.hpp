#pragma once

namespace millrace {

/// The value of the `decimal` option. When unset it converts to a point, but a column may still prove to use a comma.
class decimal_mark {
public:
    constexpr decimal_mark() noexcept = default;
    constexpr decimal_mark(char mark) noexcept : mark_{mark}, is_set_{true} {}

    constexpr operator char() const noexcept { return mark_; }
    [[nodiscard]] constexpr bool is_set() const noexcept { return is_set_; }

private:
    char mark_ = '.';
    bool is_set_ = false;
};

} // namespace millrace
