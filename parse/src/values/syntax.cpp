#include "text/messages.hpp"
#include "values/time_formats.hpp"
#include "values/values.hpp"

#include <millrace/parse/read/options.hpp>
#include <millrace/parse/text/split.hpp>
#include <millrace/parse/text/strip.hpp>

namespace millrace::detail {
namespace {

std::vector<std::string> currencies_in(std::string_view list) {
    std::vector<std::string> signs;
    if (list.empty()) return signs;
    for (const std::string_view each : split(list, ',')) {
        const std::string_view sign = strip(each);
        if (sign.empty() || sign == "." || sign.find_first_of("0123456789+-()") != std::string_view::npos) {
            throw usage_error{concat("the currency ", in_quotes(list),
                                     " must be a sign or a code such as $ or EUR, or several with commas between")};
        }
        signs.emplace_back(sign);
    }
    std::ranges::sort(signs, std::greater{}, [](const std::string& sign) { return sign.size(); }); // R$ comes before $.
    return signs;
}

} // namespace

value_syntax syntax_of(const table_options& options) {
    if (options.decimal != '.' && options.decimal != ',') throw usage_error{"the decimal mark must be '.' or ','"};
    if (options.thousands == std::string(1, options.decimal)) {
        const reporter report{};
        throw usage_error{concat("the thousands mark must differ from the decimal mark; to have ",
                                 in_quotes(options.thousands), " between thousands, also ",
                                 report.set("decimal", options.decimal == '.' ? "','" : "'.'"))};
    }
    if (options.thousands.find_first_of(concat("0123456789+-eE", char{options.decimal})) != std::string::npos) {
        throw usage_error{
            "the thousands mark must differ from the decimal mark, and from anything else that a number holds"};
    }
    if (!options.date_format.empty()) check_time_format(options.date_format);
    for (const auto& [name, format] : options.column_formats) check_time_format(format);
    return {.decimal = options.decimal,
            .thousands = options.thousands,
            .null_words = options.null_words,
            .currencies = currencies_in(options.currency),
            .percent = options.percent,
            .date_format = options.date_format,
            .proves = options.infer == infer::proven || options.infer == infer::stated,
            .infers = options.infer == infer::proven || options.infer == infer::plain,
            .infers_json = options.infer != infer::none,
            .names_decimal = options.decimal.is_set(),
            .refuses_overflow = options.row_maker != nullptr};
}

} // namespace millrace::detail
