#pragma once

namespace millrace {

/// The decimal mark that the options name. Unset, it stands for a point, but leaves a column free to show a comma.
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
