#pragma once

#include "text/messages.hpp"

#include <millrace/parse/named_options.hpp>
#include <millrace/parse/text/parse_as.hpp>
#include <millrace/parse/text/split.hpp>

// The helpers with which the tables of read options and write options parse their values.
namespace millrace::detail {

using use = option_use;
using takes = option_value;

inline char as_character(const std::string& text) {
    if (text == "tab" || text == "\\t") return '\t';
    if (text.size() != 1) throw wrong_value{"one ASCII character, or tab"};
    return text[0];
}

inline text_mark as_mark(const std::string& text) {
    if (text.empty()) throw wrong_value{"one or more characters"};
    return text == "tab" || text == "\\t" ? text_mark{'\t'} : text_mark{text};
}

inline bool as_bool(const std::string& text) {
    if (const auto value = parse_as<bool>(text)) return *value;
    throw wrong_value{"true or false"};
}

/// `names` are the enumerators, in order.
template <class Enum>
void choose(Enum& into, std::string_view names, const std::string& text) {
    const auto choices = split(names, '|');
    const auto found = std::ranges::find(choices, text);
    if (found == choices.end()) throw wrong_value{concat("one of ", names)};
    into = static_cast<Enum>(std::ranges::distance(choices.begin(), found));
}

} // namespace millrace::detail
