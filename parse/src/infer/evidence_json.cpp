#include "infer/evidence_json.hpp"

#include "values/time_formats.hpp"

#include <bit>
#include <utility>

namespace millrace::detail {
namespace {

struct named_candidates {
    std::string name;
    std::uint32_t kinds;
    std::uint64_t days;
};

/// A name for several candidates comes before the names of its parts. No name holds a character that JSON escapes.
const std::vector<named_candidates>& candidate_names() {
    static const std::vector<named_candidates> names = [] {
        constexpr std::uint32_t with_all_marks = 0111111111;
        std::vector<named_candidates> all{{"any", evidence{}.kinds, evidence{}.days},
                                          {"any day", 0, evidence{}.days},
                                          {"bool", evidence::boolean, 0},
                                          {"string", evidence::json_string, 0},
                                          {"list", evidence::list, 0},
                                          {"struct", evidence::structure, 0},
                                          {"ISO day", 0, evidence::iso_day},
                                          {"given day", 0, evidence::given_day}};
        for (const auto& [type, kind] :
             {std::pair{"int64", evidence::integer}, {"float64", evidence::real}, {"decimal", evidence::exact}}) {
            all.push_back({concat("any ", type), kind * with_all_marks, 0});
            all.push_back({type, kind, 0});
            for (std::size_t marks = 1; marks < candidate_marks.size(); ++marks) {
                const auto [decimal, thousands] = candidate_marks[marks];
                all.push_back({concat(type, " 1", thousands, "000", decimal, '0'), kind << (3 * marks), 0});
            }
        }
        std::uint64_t bit = evidence::first_common_day;
        for (const std::string_view day : common_day_formats())
            all.push_back({std::string{day}, 0, std::exchange(bit, bit << 1U)});
        return all;
    }();
    return names;
}

/// The names are in the order of the flags' bits.
constexpr std::array<std::string_view, 20> flag_names{
    "value",         "json",   "digit",  "negative",    "long_plus",        "bare_exponent",   "signed_exponent",
    "long_fraction", "mark",   "amount", "no_code",     "semicolons",       "other_delimiter", "point_shown",
    "clock",         "offset", "local",  "nanoseconds", "past_nanoseconds", "likely_year"};
static_assert(evidence::likely_year == 1U << (flag_names.size() - 1));

void add_word(std::string& array, std::string_view word) {
    array += concat(array.ends_with('[') ? "\"" : ",\"", word, '"');
}

void read_member(evidence& facts, const std::string& key, const json_value& value) {
    if (key == "candidates") {
        for (const json_value& item : value.items()) {
            const auto found = std::ranges::find(candidate_names(), item.text(), &named_candidates::name);
            if (found == candidate_names().end()) item.refuse("a candidate");
            facts.kinds |= found->kinds;
            facts.days |= found->days;
        }
    } else if (key == "seen") {
        for (const json_value& item : value.items()) {
            const auto* const found = std::ranges::find(flag_names, item.text());
            if (found == flag_names.end()) item.refuse("a flag");
            facts.seen |= 1U << (found - flag_names.begin());
        }
    } else if (key == "digits") {
        const std::vector<json_value> counts = value.items();
        if (counts.size() != 2 * facts.digits.size()) value.refuse("a list of six counts");
        for (std::size_t at = 0; at < facts.digits.size(); ++at)
            facts.digits[at] = {counts[2 * at].count<std::uint8_t>(), counts[2 * at + 1].count<std::uint8_t>()};
    } else if (key == "clock") {
        facts.set_clock_format(value.text());
        if (facts.clock_format().find_first_not_of(" ,-.:%atTHIMSfpz") != std::string_view::npos)
            value.refuse("a clock");
        check_time_format(concat("%Y", facts.clock_format()));
    } else if (key == "currencies") {
        facts.currencies = value.count<std::uint32_t>();
    } else if (key == "widest_object") {
        facts.widest_object = value.count<std::uint32_t>();
    } else {
        value.refuse("part of any evidence");
    }
}

} // namespace

std::string to_json(const evidence& facts) {
    std::string json = "{\"candidates\":[";
    evidence left = facts;
    for (const auto& [name, kinds, days] : candidate_names()) {
        if ((left.kinds & kinds) != kinds || (left.days & days) != days) continue;
        add_word(json, name);
        left.kinds &= ~kinds;
        left.days &= ~days;
    }
    json += "],\"seen\":[";
    for (std::uint32_t flags = facts.seen; flags != 0; flags &= flags - 1)
        add_word(json, flag_names[std::countr_zero(flags)]);
    json += ']';
    if (facts.digits != evidence{}.digits) {
        json += ",\"digits\":[";
        for (const auto [whole, fraction] : facts.digits)
            json += concat(json.ends_with('[') ? "" : ",", unsigned{whole}, ',', unsigned{fraction});
        json += ']';
    }
    if (!facts.clock_format().empty()) json += concat(",\"clock\":\"", facts.clock_format(), '"');
    if (facts.currencies != 0) json += concat(",\"currencies\":", facts.currencies);
    if (facts.widest_object != 0) json += concat(",\"widest_object\":", facts.widest_object);
    return json + '}';
}

evidence evidence_from_json(const json_value& saved) {
    evidence facts{.days = 0, .kinds = 0};
    for (const auto& [key, value] : saved.members()) read_member(facts, key, value);
    const bool is_unbounded = facts.days == evidence{}.days && facts.has(evidence::value) && !facts.has(evidence::json);
    if (is_unbounded) saved.refuse("the evidence of any values");
    return facts;
}

} // namespace millrace::detail
