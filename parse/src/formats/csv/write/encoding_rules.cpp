#include "formats/csv/write/encoding_rules.hpp"

#include "text/utf8.hpp"

#include <millrace/parse/text/strip.hpp>

namespace millrace::detail {
namespace {

/// Every character that can appear in a number, a bool, a date or a time, except the decimal comma.
constexpr std::string_view value_alphabet = "0123456789+-.:TZNaefilnrstu";
/// A reader that is not told the delimiter takes one of these.
constexpr std::string_view guessed_delimiters = ",;\t|";

bool can_stand_bare(std::string_view text) noexcept {
    return text.find_first_of("\"\r\n") == std::string_view::npos && find_invalid_utf8(text) == std::string_view::npos;
}

std::string settle_delimiter(const encoder_request& asked) {
    if (!asked.options.delimiter) {
        if (asked.extension == ".tsv" || asked.extension == ".tab") return "\t";
        return asked.options.decimal == ',' ? ";" : ",";
    }
    const std::string_view given = asked.options.delimiter.text();
    if (given.empty() || given == "whitespace" || !can_stand_bare(given)) {
        throw usage_error{concat(asked.report.option("delimiter"), " cannot be ", in_quotes(given),
                                 "; it is one or more characters, and no quote or line end")};
    }
    return std::string{given};
}

std::string settle_null_word(const encoder_request& asked, std::string_view delimiter) {
    const std::string& word = asked.options.null_word;
    if (!can_stand_bare(word) || word.find(delimiter.front()) != std::string::npos || strip(word) != word) {
        throw usage_error{concat(asked.report.option("null_word"), " cannot be ", in_quotes(word),
                                 ", which would need quotes, and is then text")};
    }
    return word;
}

char settle_decimal(const encoder_request& asked) {
    if (asked.options.decimal != '.' && asked.options.decimal != ',')
        throw usage_error{concat(asked.report.option("decimal"), " must be '.' or ','")};
    return asked.options.decimal;
}

/// If no header or second column shows which delimiter is meant, text that holds any delimiter a reader might guess is
/// quoted too.
std::string_view marks_to_quote(std::string_view delimiter, bool misleads) noexcept {
    const bool is_guessed = delimiter.size() == 1 && guessed_delimiters.find(delimiter) != std::string_view::npos;
    return misleads && is_guessed ? guessed_delimiters : delimiter.substr(0, 1);
}

formula_rule formulas_for(const write_options& options) noexcept {
    return options.for_spreadsheet ? formula_rule::disarm : formula_rule::report;
}

} // namespace

csv_encoding_rules::csv_encoding_rules(const encoder_request& asked)
    : delimiter{settle_delimiter(asked)}, line_end{asked.options.line_end},
      null_word{settle_null_word(asked, delimiter)}, decimal{settle_decimal(asked)}, header{asked.options.header},
      for_spreadsheet{asked.options.for_spreadsheet},
      values_may_need_quotes{asked.options.quote_all || delimiter.front() == decimal ||
                             value_alphabet.find(delimiter.front()) != std::string_view::npos},
      names{marks_to_quote(delimiter, true), null_word, asked.options.quote_all, formulas_for(asked.options)},
      texts{marks_to_quote(delimiter, !header || asked.columns.size() == 1), null_word, asked.options.quote_all,
            formulas_for(asked.options)},
      values{marks_to_quote(delimiter, asked.columns.size() == 1), null_word, asked.options.quote_all,
             formula_rule::ignore} {
    if (line_end.empty()) line_end = for_spreadsheet ? "\r\n" : "\n";
}

} // namespace millrace::detail
