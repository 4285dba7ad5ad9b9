#include "infer/evidence.hpp"

#include "values/time_formats.hpp"

#include <algorithm>

namespace millrace::detail {
namespace {

/// The observers do not test candidates that have been ruled out, so the facts about those candidates would depend on
/// the order of the values. This function clears such facts.
void forget_lost_candidates(evidence& facts) noexcept {
    constexpr std::array<std::uint32_t, 3> counted_with{07, 077770,
                                                        0777700000}; // An octal digit for each pair of marks.
    for (std::size_t at = 0; at < counted_with.size(); ++at) {
        if ((facts.kinds & counted_with[at]) == 0) facts.digits[at] = {};
    }
    if ((facts.kinds & evidence::any_number) == 0) {
        facts.seen &= ~evidence::number_flags;
        facts.currencies = 0;
    }
    if ((facts.kinds & evidence::structure) == 0) facts.widest_object = 0;
    if (facts.days < evidence::first_common_day) facts.clock_letters = {};
    if (facts.days == 0) facts.seen &= ~evidence::time_flags;
}

} // namespace

void evidence::set_clock_format(std::string_view format) noexcept {
    clock_letters = {};
    format.copy(clock_letters.data(), clock_letters.size() - 1);
}

evidence merge(evidence one, const evidence& other) noexcept {
    one.kinds &= other.kinds;
    one.days &= other.days;
    one.seen |= other.seen;
    one.currencies |= other.currencies;
    one.widest_object = std::max(one.widest_object, other.widest_object);
    for (std::size_t mark = 0; mark < one.digits.size(); ++mark) {
        one.digits[mark].whole = std::max(one.digits[mark].whole, other.digits[mark].whole);
        one.digits[mark].fraction = std::max(one.digits[mark].fraction, other.digits[mark].fraction);
    }
    if (one.days >= evidence::first_common_day && one.clock_letters != other.clock_letters) {
        if (adds_clock_parts(other.clock_format(), one.clock_format())) {
            one.clock_letters = other.clock_letters;
        } else if (!adds_clock_parts(one.clock_format(), other.clock_format())) {
            one.days &= evidence::first_common_day - 1;
        }
    }
    forget_lost_candidates(one);
    return one;
}

} // namespace millrace::detail
