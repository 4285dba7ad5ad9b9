#pragma once

#include "values/kernels/kernels.hpp"
#include "values/values.hpp"

namespace millrace::detail {

/// How the cells of one column may differ from the one format that its kernel takes.
struct tidy_rules {
    tidy_rules(const value_rule& rule, const value_syntax& syntax) noexcept;

    enum class content : std::uint8_t { other, number, iso_date, iso_timestamp };

    content holds = content::other;
    char decimal;
    char thousands = 0; ///< Zero if there is no such mark, or if it is longer than a byte.
};

/// A copy of a tile whose cells are rewritten for their kernel, so that each variant of a format needs no kernel of its
/// own. A rewritten cell means to convert_value() what the original does. Nothing is validated that the kernel checks.
///
///     "  -1,234.50"              -1234.50
///     +7                         7
///     2024/03/01 10:00           2024-03-01 10:00:00
///     2024-03-01 10:00:00 +0100  2024-03-01 10:00:00+01:00
class tidy_tile {
public:
    /// Whether tidying would change this cell by more than its quotes.
    static bool changes(const cells& original, std::size_t row, const tidy_rules& rules) noexcept;

    tidy_tile(const cells& original, const tidy_rules& rules) noexcept;
    tidy_tile(const tidy_tile&) = delete;

    /// None of these cells is quoted.
    [[nodiscard]] const cells& copy() const noexcept { return copy_; }
    [[nodiscard]] bool has_changed() const noexcept { return has_changed_; }

    static constexpr std::size_t slot_bytes = 64;

private:
    std::array<char, padding + tile_rows * slot_bytes + padding> text_{};
    std::array<std::uint32_t, 2 * tile_rows> ends_{};
    std::array<std::uint32_t, tile_rows> rows_{};
    cells copy_;
    bool has_changed_ = false;
};

} // namespace millrace::detail
