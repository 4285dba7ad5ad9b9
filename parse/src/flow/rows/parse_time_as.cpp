#include "values/time_formats.hpp"
#include "values/values.hpp"

#include <millrace/parse/table/column.hpp>
#include <millrace/parse/text/parse_as.hpp>

#include <cstring>

namespace millrace::detail {
namespace {

template <parsable_time T>
bool parse_like_a_reader(std::string_view text, std::string_view format, T& value) {
    if (!format.empty()) check_time_format(format);
    value_rule rule;
    rule.type = data_type_of<T>();
    rule.time_format = format;
    value_slot slot{};
    if (!convert_value(text, rule, value_syntax{}, slot)) return false;
    typename T::rep count = 0;
    std::memcpy(&count, slot.bytes, sizeof count);
    value = T{typename T::duration{count}};
    return true;
}

} // namespace

bool parse_value(std::string_view text, std::string_view format, date& value) {
    return parse_like_a_reader(text, format, value);
}
bool parse_value(std::string_view text, std::string_view format, timestamp& value) {
    return parse_like_a_reader(text, format, value);
}
bool parse_value(std::string_view text, std::string_view format, timestamp_ns& value) {
    return parse_like_a_reader(text, format, value);
}

} // namespace millrace::detail
