#pragma once

#include "text/messages.hpp"

#include <millrace/parse/detail/named_options.hpp>
#include <millrace/parse/text/parse_as.hpp>
#include <millrace/parse/text/split.hpp>

// What the tables of reading and of writing options make their values with.
namespace millrace::detail {

using use = named_option::use;
using takes = named_option::value;

/// Its text says what the option takes.
struct wrong_value : std::invalid_argument {
    using std::invalid_argument::invalid_argument;
};

inline char as_character(const std::string& text) {
    if (text == "tab" || text == "\\t") return '\t';
    if (text.size() != 1) throw wrong_value{"one ASCII character, or tab"};
    return text[0];
}

inline text_mark as_mark(const std::string& text) {
    if (text.empty()) throw wrong_value{"one or more characters"};
    return text == "tab" || text == "\\t" ? text_mark{'\t'} : text_mark{text};
}

inline bool as_truth(const std::string& text) {
    if (const auto truth = parse_as<bool>(text)) return *truth;
    throw wrong_value{"true or false"};
}

inline constexpr std::string_view format_names = "automatic|csv|jsonl";

/// `names` are the enumerators, in order.
template <class Enum>
void choose(Enum& into, std::string_view names, const std::string& text) {
    const auto choices = split(names, '|');
    const auto found = std::ranges::find(choices, text);
    if (found == choices.end()) throw wrong_value{concat("one of ", names)};
    into = static_cast<Enum>(std::ranges::distance(choices.begin(), found));
}

template <class Settings>
void assign_or_explain(void (*assign)(Settings&, const std::string&), Settings& settings, const std::string& text,
                       std::string_view shown_as) {
    try {
        assign(settings, text);
    } catch (const wrong_value& wanted) {
        throw usage_error{concat(shown_as, " takes ", wanted.what(), ", not ", in_quotes(text))};
    }
}

} // namespace millrace::detail
