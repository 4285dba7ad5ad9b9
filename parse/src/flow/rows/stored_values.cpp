#include "flow/rows/stored_values.hpp"

#include "flow/rows/gather.hpp"
#include "flow/rows/member_integers.hpp"
#include "table/validity.hpp"
#include "text/json_text.hpp"
#include "text/messages.hpp"
#include "text/utf8.hpp"

#include <filesystem>
#include <utility>

namespace millrace::detail {
namespace {

template <class T>
value_slot slot_with(T value) noexcept {
    value_slot slot{};
    store_member(slot.bytes, value);
    return slot;
}

value_slot stored_time_point(const member_node& member, const char* at) {
    const auto ticks = static_cast<std::int64_t>(load_integer(*member.type, at));
    const bool is_date = member.column.type.id == type_id::date;
    std::int64_t units = 0;
    if (__builtin_mul_overflow(ticks, units_in_tick(member), &units) || (ticks < 0 && !member.type->is_signed) ||
        (is_date && !std::in_range<std::int32_t>(units)))
        throw unwritable_value{"the time is outside the range of a " + to_string(member.column.type)};
    return is_date ? slot_with(static_cast<std::int32_t>(units)) : slot_with(units);
}

std::string_view enumerator_name(const member_type& type, const char* at) {
    const std::uint64_t value = load_integer(type, at);
    const auto found = std::ranges::find(type.enumerators, value, &enumerator::value);
    if (found != type.enumerators.end()) return found->name;
    throw unwritable_value{concat("no enumerator has the value ",
                                  type.is_signed ? concat(static_cast<std::int64_t>(value)) : concat(value))};
}

std::string_view member_text(const member_node& member, const char* at, std::string& scratch) {
    switch (member.kind()) {
    case member_kind::string: return *reinterpret_cast<const std::string*>(at);
    case member_kind::enumeration: return enumerator_name(*member.type, at);
    case member_kind::path: {
        const std::u8string text = reinterpret_cast<const std::filesystem::path*>(at)->u8string();
        return scratch.assign(text.begin(), text.end());
    }
    case member_kind::time_of_day: {
        const auto value = load_member<time_of_day>(at);
        return scratch = is_within_day(value) ? millrace::to_string(value) : concat(value.count());
    }
    default: return scratch = member.type->print(at);
    }
}

} // namespace

value_slot stored_value(const member_node& member, const char* at) {
    const data_type column = member.column.type;
    switch (member.kind()) {
    case member_kind::boolean: return slot_with(load_member<bool>(at));
    case member_kind::integer: return slot_with(load_integer(*member.type, at));
    case member_kind::real:
        return column.id == type_id::float32 ? slot_with(load_member<float>(at)) : slot_with(load_member<double>(at));
    case member_kind::time_point: return stored_time_point(member, at);
    case member_kind::calendar_day: {
        const auto day = load_member<std::chrono::year_month_day>(at);
        if (!day.ok()) throw unwritable_value{"the year_month_day is not a valid day"};
        return slot_with(date{std::chrono::sys_days{day}});
    }
    case member_kind::time_of_day: {
        const auto value = load_member<time_of_day>(at);
        if (column.id == type_id::time && !is_within_day(value))
            throw unwritable_value{concat(value.count(), " microseconds is not a time of day")};
        return slot_with(value);
    }
    default: {
        const auto value = load_member<decimal>(at);
        if (!has_at_most_digits(value, column.precision))
            throw unwritable_value{concat(millrace::to_string(value, column.scale), " is not a ", to_string(column))};
        return slot_with(value);
    }
    }
}

std::string_view stored_text(const member_node& member, const char* at, std::string& scratch) {
    const std::string_view text = member_text(member, at, scratch);
    if (find_invalid_utf8(text) != std::string_view::npos)
        throw unwritable_value{in_quotes(text) + " is not valid UTF-8"};
    if (member.column.type.id == type_id::json && !is_json_value(text))
        throw unwritable_value{in_quotes(text) + " is not one JSON value"};
    return text;
}

} // namespace millrace::detail
