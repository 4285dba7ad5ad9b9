#include "flag_wording.hpp"

#include <algorithm>
#include <array>

namespace millrace::cli {
namespace {

struct renamed_flag {
    option_group group;
    std::string_view option;
    std::string_view flag;
};

/// A write option's flag needs a different name if a read option has the same name or meaning.
constexpr auto renamed_flags = std::to_array<renamed_flag>({
    {option_group::reading, "null_words", "null"},
    {option_group::writing, "format", "to"},
    {option_group::writing, "delimiter", "out_delimiter"},
    {option_group::writing, "header", "out_header"},
    {option_group::writing, "null_word", "out_null"},
    {option_group::writing, "decimal", "out_decimal"},
});

} // namespace

std::string flag_named(std::string_view name, bool turns_off) {
    std::string flag = (turns_off ? "--no-" : name.size() == 1 ? "-" : "--") + std::string{name};
    std::ranges::replace(flag, '_', '-');
    return flag;
}

std::string_view flag_name_of(option_group group, std::string_view option) noexcept {
    for (const renamed_flag& each : renamed_flags) {
        if (each.group == group && each.option == option) return each.flag;
    }
    return option;
}

// --date-format takes NAME=FORMAT too, so users need to know only that flag.
std::string flag_wording::name(option_group group, std::string_view option) const {
    return flag_named(option == "column_formats" ? "date_format" : flag_name_of(group, option));
}

std::string flag_wording::set(option_group group, std::string_view option, std::string_view value) const {
    return "use " + name(group, option) + ' ' + std::string{value};
}

std::string flag_wording::turn(option_group group, std::string_view option, bool on) const {
    return "use " + flag_named(flag_name_of(group, option), !on);
}

std::string flag_wording::set_for_column(std::string_view option, std::string_view column,
                                         std::span<const std::string> choices) const {
    std::string values;
    for (const std::string& choice : choices)
        values += (values.empty() ? "" : " or ") + literal(std::string{column} + '=' + choice);
    return set(option_group::reading, option, values);
}

} // namespace millrace::cli
