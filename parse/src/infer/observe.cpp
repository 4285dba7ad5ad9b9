#include "infer/observe.hpp"

#include "values/calendar.hpp"
#include "values/time_formats.hpp"
#include "values/times.hpp"

#include <bit>
#include <chrono>

namespace millrace::detail {
namespace {

/// "1.13.1000" is a version, and "12-25-0042" a part's number. But 01.01.0001 is how some programs write no date.
bool has_likely_year(const parsed_time& time) noexcept {
    constexpr std::int64_t seconds_to_1500 = std::chrono::seconds{std::chrono::years{1500 - 1970}}.count();
    return time.seconds >= seconds_to_1500 || time.in_days() == days_since_epoch(1, 1, 1);
}

/// Whether a column of the given type can hold the time. An inferred column can hold any time, except text that may be
/// a range of hours.
bool suits(const parsed_time& time, const std::optional<data_type>& given, bool format_is_given) noexcept {
    if (!given) return format_is_given || !time.may_be_range;
    if (given->id == type_id::date) return time.in_days().has_value();
    return (given->nanoseconds ? time.in_nanoseconds() : time.in_microseconds()).has_value();
}

void try_days(std::string_view text, std::uint64_t left, const column_terms& terms, evidence& found) {
    const auto keep = [&](std::uint64_t candidate, const std::optional<parsed_time>& time) {
        if (!time || !suits(*time, terms.given, candidate == evidence::given_day)) return false;
        found.days |= candidate;
        found.seen |= time->has_offset ? evidence::offset : evidence::local;
        if (time->has_clock) found.seen |= evidence::clock;
        if (!time->in_microseconds()) found.seen |= evidence::nanoseconds;
        if (!time->in_nanoseconds()) found.seen |= evidence::past_nanoseconds;
        if (has_likely_year(*time)) found.seen |= evidence::likely_year;
        return true;
    };
    const std::string_view format = terms.time_format.empty() ? terms.syntax.date_format : terms.time_format;
    if ((left & evidence::given_day) != 0 && !format.empty())
        keep(evidence::given_day, parse_time(text, format, terms.syntax.proves ? clock_parts::any : clock_parts::all));
    if (!terms.time_format.empty()) return;
    if ((left & evidence::iso_day) != 0) keep(evidence::iso_day, parse_iso_time(text));
    // Where a given type may prove no format, a time in another one is a bad value, and its zone is no evidence.
    if (terms.given && !terms.syntax.proves) return;
    if (left < evidence::first_common_day || !may_be_day(text)) return;

    std::uint64_t candidate = evidence::first_common_day;
    for (const std::string_view day : common_day_formats()) {
        const std::optional<std::string> clock = (left & candidate) != 0 ? clock_after(text, day) : std::nullopt;
        if (clock && keep(candidate, parse_time(text, std::string{day} + *clock, clock_parts::any)))
            found.set_clock_format(*clock);
        candidate <<= 1U;
    }
}

} // namespace

evidence evidence_of(std::string_view text, const evidence& so_far, const column_terms& terms) {
    if (terms.syntax.means_no_value(text, terms.given.has_value())) return {};
    evidence found = evidence_of_text();
    const bool may_be_other = !terms.given && terms.time_format.empty();
    if ((so_far.kinds & evidence::any_number) != 0 && (may_be_other || (terms.given && is_number(terms.given->id))))
        try_numbers(text, so_far, terms, found);
    if ((so_far.kinds & evidence::boolean) != 0 && may_be_other && found.kinds == 0 &&
        fits(text, {type_id::boolean, true}, terms.syntax))
        found.kinds = evidence::boolean;
    if (so_far.days != 0 && (!terms.given || is_day_or_timestamp(terms.given->id)))
        try_days(text, so_far.days, terms, found);
    return found;
}

bool observe(evidence& so_far, std::string_view text, const column_terms& terms) {
    const evidence both = merge(so_far, evidence_of(text, so_far, terms));
    if (both == so_far || (terms.given && (!both.has_candidates() || std::popcount(both.currencies) > 1))) return false;
    so_far = both;
    return true;
}

bool is_final(const evidence& so_far, const column_terms& terms) noexcept {
    if (terms.given) return !is_number(terms.given->id) && !is_day_or_timestamp(terms.given->id);
    return !so_far.has_candidates() || !terms.syntax.infers;
}

} // namespace millrace::detail
