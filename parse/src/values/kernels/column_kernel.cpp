#include "values/kernels/column_kernel.hpp"

#include "text/ascii.hpp"

#include <bit>
#include <utility>

namespace millrace::detail {
namespace {

std::optional<time_part> part_for(char directive) noexcept {
    switch (directive) {
    case 'Y': return time_part::year;
    case 'y': return time_part::short_year;
    case 'm': return time_part::month;
    case 'b':
    case 'B': return time_part::month_name;
    case 'a':
    case 'A': return time_part::weekday;
    case 'd': return time_part::day;
    case 'H': return time_part::hour;
    case 'I': return time_part::twelve_hour;
    case 'M': return time_part::minute;
    case 'S': return time_part::second;
    case 'p': return time_part::half_day;
    case 'f': return time_part::milliseconds;
    case 'z': return time_part::offset_hours;
    default: return std::nullopt;
    }
}

/// A byte that means itself in a raw cell, and cannot continue a number or a name.
bool is_plain_mark(char byte) noexcept {
    return std::string_view{" -/.,:_T"}.find(byte) != std::string_view::npos ||
           static_cast<unsigned char>(byte) >= 0x80;
}

/// The step that reads the rest of a directive which is longer than one step takes.
time_part second_step_of(time_part part) noexcept {
    if (part == time_part::milliseconds) return time_part::microseconds;
    return part == time_part::offset_hours ? time_part::offset_minutes : time_part::none;
}

/// False for a format that the kernel could read differently from the reference.
bool lay_out(std::string_view format, bool may_have_clock, time_layout& layout) noexcept {
    if (format.starts_with(' ') || format.ends_with(' ')) return false; // The reference sees the cell trimmed.
    unsigned seen = 0;
    const auto has = [&](time_part part) { return (seen >> static_cast<unsigned>(part) & 1U) != 0; };
    for (time_part pending = time_part::none; !format.empty() || pending != time_part::none;) {
        if (layout.step_count == layout.steps.size()) return false;
        time_step& step = layout.steps[layout.step_count++];
        if (pending != time_part::none) {
            step.part = std::exchange(pending, time_part::none);
            if (format.starts_with('%') && !format.starts_with("%z")) return false; // A fraction takes every digit.
        } else if (take(format, '%')) {
            const std::optional<time_part> part = part_for(format[0]);
            if (!part || (*part >= time_part::hour && !may_have_clock)) return false;
            if (*part == time_part::offset_hours && !has(time_part::second)) return false; // It may be a range.
            format.remove_prefix(1);
            if (format.starts_with('%')) layout.fewest_digits = 2;
            step.part = *part;
            seen |= 1U << static_cast<unsigned>(*part);
            pending = second_step_of(*part);
        }
        if (pending != time_part::none || step.part == time_part::year || format.empty() || format[0] == '%') continue;
        const bool is_name = step.part == time_part::month_name || step.part == time_part::weekday;
        if (!is_plain_mark(format[0]) || (is_name && format[0] == 'T')) return false;
        step.mark = format[0];
        format.remove_prefix(1);
    }
    if (!(has(time_part::offset_hours) ? layout.takes_offsets : layout.takes_local) && may_have_clock) return false;
    return !(has(time_part::hour) && has(time_part::twelve_hour));
}

bool may_be_bool(const std::string& word) noexcept {
    return std::ranges::any_of(std::array{"true", "false", "t", "f"},
                               [&](std::string_view name) { return equal_but_for_case(word, name); });
}

} // namespace

std::optional<time_layout> kernel_layout(const value_rule& rule, const value_syntax& syntax) noexcept {
    const auto may_be_number = [](const std::string& word) { return std::ranges::any_of(word, is_digit); };
    if (std::ranges::any_of(syntax.null_words, may_be_number)) return std::nullopt;
    const bool takes_both = !rule.inferred && !rule.checks_offsets;
    return time_layout{.takes_local = takes_both || !rule.type.utc,
                       .takes_offsets = takes_both || rule.type.utc,
                       .nanoseconds = rule.type.nanoseconds};
}

column_kernel::column_kernel(const value_rule& rule, const value_syntax& syntax) noexcept
    : type_{rule.type}, tidying_{rule, syntax}, kernels_{choose(rule, syntax)} {}

bool column_kernel::is_worth_tidying(const cells& tile, std::uint64_t odd) const noexcept {
    constexpr int most_for_the_reference = 8;
    return kernels_[0] != leave_all_cells && std::popcount(odd) > most_for_the_reference &&
           tidy_tile::changes(tile, static_cast<std::size_t>(std::countr_zero(odd)), tidying_);
}

cell_masks column_kernel::convert_tidied(const cells& tile, void* values) {
    const tidy_tile tidied{tile, tidying_};
    is_untidy_ = tidied.has_changed();
    return kernels_[0](tidied.copy(), values);
}

std::array<value_kernel*, 2> column_kernel::choose(const value_rule& rule, const value_syntax& syntax) noexcept {
    constexpr std::array<value_kernel*, 2> none{leave_all_cells, leave_all_cells};
    const std::optional<time_layout> layout = kernel_layout(rule, syntax);
    if (!layout) return none;
    times_ = *layout;
    const kernel_set& kernels = active_kernels();
    switch (rule.type.id) {
    case type_id::boolean:
        if (std::ranges::any_of(syntax.null_words, may_be_bool)) return none;
        return rule.inferred ? kernels.inferred_bool : kernels.given_bool;
    case type_id::decimal: return kernels.fixed_point;
    case type_id::int32: return kernels.int32;
    case type_id::int64: return kernels.int64;
    case type_id::uint64: return kernels.uint64;
    case type_id::float32: return kernels.float32;
    case type_id::float64: return kernels.float64;
    case type_id::date:
        if (rule.time_format.empty()) return kernels.date;
        return lay_out(rule.time_format, false, times_) ? kernels.formatted_date : none;
    case type_id::timestamp:
        if (rule.time_format.empty()) return kernels.timestamp;
        return lay_out(rule.time_format, true, times_) ? kernels.formatted_timestamp : none;
    case type_id::time: return lay_out("%H:%M:%S", true, times_) ? kernels.formatted_timestamp : none;
    default: return none;
    }
}

} // namespace millrace::detail
