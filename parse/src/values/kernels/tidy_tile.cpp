#include "values/kernels/tidy_tile.hpp"

#include "text/ascii.hpp"

#include <cstring>

namespace millrace::detail {
namespace {

/// No kernel takes a longer cell. It leaves room in a slot for what tidying adds.
constexpr std::size_t longest_tidied_bytes = 48;

/// Writes one cell into a slot. The source is padded, so each copy has a fixed size and needs no call.
class cell_tidier {
public:
    cell_tidier(std::string_view text, const tidy_rules& rules, char* slot) noexcept
        : rest_{text}, rules_{rules}, slot_{slot}, out_{slot} {}

    /// Returns the end of what was written.
    char* run(const cells& tile) noexcept {
        if (rest_.empty()) return out_;
        if (tile.quotes && rest_.size() > 1 && rest_.front() == '"' && rest_.back() == '"')
            rest_ = rest_.substr(1, rest_.size() - 2);
        if (tile.trims) drop_blanks();
        // The kernel must not take these for empty: whether they are null is for the reference to say.
        if (rest_.empty() || rest_.size() > longest_tidied_bytes) return put("?"), out_;
        if (rules_.holds == tidy_rules::content::number) take_sign_and_groups();
        if (rules_.holds == tidy_rules::content::iso_timestamp) take_timestamp();
        copy(rest_.size());
        if (rules_.holds >= tidy_rules::content::iso_date && out_ - slot_ >= 10 && slot_[4] == '/' && slot_[7] == '/') {
            slot_[4] = slot_[7] = '-';
            has_changed = true;
        }
        return out_;
    }

    bool has_changed = false;

private:
    void copy(std::size_t bytes) noexcept {
        std::memcpy(out_, rest_.data(), longest_tidied_bytes);
        out_ += bytes;
        rest_.remove_prefix(bytes);
    }

    void put(std::string_view text) noexcept { out_ = std::ranges::copy(text, out_).out; }

    void drop_blanks() noexcept {
        const std::size_t before = rest_.size();
        while (take(rest_, ' ')) {}
        while (rest_.ends_with(' ')) rest_.remove_suffix(1);
        has_changed = rest_.size() != before;
    }

    [[nodiscard]] std::size_t digits_from(std::size_t start, std::size_t most) const noexcept {
        std::size_t count = 0;
        while (count < most && start + count < rest_.size() && is_digit(rest_[start + count])) ++count;
        return count;
    }

    void take_sign_and_groups() noexcept {
        constexpr std::size_t longest_without_phone_numbers = 7;
        if (rest_.starts_with('+') && digits_from(1, 1) == 1 &&
            (rest_.size() <= longest_without_phone_numbers || rest_.find(rules_.decimal) != std::string_view::npos)) {
            rest_.remove_prefix(1);
            has_changed = true;
        }
        if (rules_.thousands == 0) return;
        const std::size_t sign = rest_.starts_with('-') ? 1 : 0;
        const std::size_t first_group = digits_from(sign, 4);
        if (first_group == 0 || first_group == 4 || rest_[sign] == '0') return;
        copy(sign + first_group);
        // A mark before any other number of digits stays, and the kernel refuses it.
        while (rest_.starts_with(rules_.thousands) && digits_from(1, 4) == 3) {
            rest_.remove_prefix(1);
            copy(3);
            has_changed = true;
        }
    }

    void take_timestamp() noexcept {
        constexpr std::string_view midnight = "0000-00-00 00:00:00";
        const std::size_t size = rest_.size();
        if (size == std::string_view{"2024-03-01"}.size() || size == std::string_view{"2024-03-01 10:00"}.size()) {
            copy(size);
            put(midnight.substr(size));
            has_changed = true;
            return;
        }
        // The zone starts after the seconds and their fraction.
        if (size <= midnight.size() || rest_[16] != ':') return;
        copy(midnight.size() + (rest_[midnight.size()] == '.' ? 1 + digits_from(midnight.size() + 1, 9) : 0));
        if (rest_.size() > 1 && take(rest_, ' ')) has_changed = true;
        const bool is_short_offset =
            (rest_.starts_with('+') || rest_.starts_with('-')) && (rest_.size() == 3 || rest_.size() == 5);
        if (rest_ == "UTC") {
            put("Z");
            rest_.remove_prefix(rest_.size());
        } else if (is_short_offset) {
            copy(3);
            put(rest_.empty() ? ":00" : ":");
        } else {
            // Without its blank, what is no zone could pass for more of the fraction.
            if (!rest_.empty() && (is_digit(rest_.front()) || rest_.front() == '.')) put("?");
            return;
        }
        has_changed = true;
    }

    std::string_view rest_;
    const tidy_rules& rules_;
    char* const slot_;
    char* out_;
};

} // namespace

tidy_rules::tidy_rules(const value_rule& rule, const value_syntax& syntax) noexcept : decimal{rule.decimal(syntax)} {
    if (const std::string& mark = rule.thousands(syntax); mark.size() == 1) thousands = mark.front();
    if (is_number(rule.type.id)) holds = content::number;
    if (is_day_or_timestamp(rule.type.id) && rule.time_format.empty())
        holds = rule.type.id == type_id::date ? content::iso_date : content::iso_timestamp;
}

bool tidy_tile::changes(const cells& original, std::size_t row, const tidy_rules& rules) noexcept {
    std::array<char, 2 * slot_bytes> slot{};
    cell_tidier tidier{original.written(row), rules, slot.data()};
    tidier.run(original);
    return tidier.has_changed;
}

tidy_tile::tidy_tile(const cells& original, const tidy_rules& rules) noexcept : copy_{original} {
    copy_.quotes = false;
    copy_.text = text_.data();
    copy_.ends = ends_.data();
    copy_.rows = rows_.data();
    for (std::size_t row = 0; row < original.count; ++row) {
        const std::size_t start = padding + row * slot_bytes;
        cell_tidier tidier{original.written(row), rules, &text_[start]};
        char* const end = tidier.run(original);
        *end = '\n';
        has_changed_ = has_changed_ || tidier.has_changed;
        ends_[2 * row] = static_cast<std::uint32_t>(start - 1);
        ends_[2 * row + 1] = static_cast<std::uint32_t>(end - text_.data());
        rows_[row] = static_cast<std::uint32_t>(2 * row + 1);
    }
}

} // namespace millrace::detail
