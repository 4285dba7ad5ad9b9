#pragma once

#include "formats/csv/scan/text_rules.hpp"

#include <millrace/parse/read/options.hpp>

#include <array>

namespace test {

/// Sets the options that make up a grammar. All but the first of each list are rare, and any mix is valid.
/// `choose` has below(bound) and one_in(chances).
template <class Choices>
void choose_grammar(Choices& choose, millrace::read_options& options) {
    constexpr std::array delimiters{",", "whitespace", "||", "|||", "|,|", ", ", "→", "\t"};
    options.quoting = static_cast<millrace::quoting>(choose.below(4));
    if (choose.one_in(2)) options.delimiter = delimiters[choose.below(delimiters.size())];
    if (choose.one_in(4)) options.escape = '\\';
    if (choose.one_in(4)) options.comment = choose.one_in(2) ? "##x" : "#";
    if (choose.one_in(4)) options.quote = '\'';
    if (choose.one_in(4)) options.dialect = choose.one_in(2) ? millrace::dialect::postgres : millrace::dialect::mysql;
    if (choose.one_in(6)) options.dialect = millrace::dialect::spark;
}

template <class Choices>
millrace::detail::text_rules any_rules(Choices& choose) {
    millrace::table_options options;
    choose_grammar(choose, options);
    options.trim = choose.one_in(2);
    if (choose.one_in(4)) options.null_words = {"", "x\\x", "\"x"};
    millrace::detail::text_rules rules = millrace::detail::rules_for(options, {});
    if (rules.grammar.returns_are_text && choose.one_in(2))
        std::swap(rules.grammar.returns_are_text, rules.grammar.feeds_are_text);
    return rules;
}

} // namespace test
