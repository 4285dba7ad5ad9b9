#include "fuzz/spellings.hpp"

#include "simd/instruction_set.hpp"
#include "support/outcome.hpp"

#include <cmath>
#include <cstdlib>
#include <ctime>
#include <sstream>

namespace test {
namespace {

/// The input's lines. A byte that no value has stands for a longer piece of one.
std::vector<std::string> spelled_cells(std::string_view input) {
    constexpr std::string_view as_they_are = "0123456789.,-+/: '$%()eDTZ";
    constexpr std::array pieces{"€",   "\u2212", "\u00A0", "Jan", "Sept", " PM",  "2024",
                                "000", "+01:00", "12",     "31",  ":59",  "Mon, "};
    std::vector<std::string> cells;
    for (const std::string_view line : mr::split(input, '\n', mr::empty_fields::drop)) {
        std::string& cell = cells.emplace_back();
        for (const char byte : line) {
            const bool stays = as_they_are.find(byte) != std::string_view::npos;
            cell += stays ? std::string{byte} : pieces.at(static_cast<unsigned char>(byte) % pieces.size());
        }
    }
    return cells;
}

mr::table_options spelling_options(unsigned types, unsigned marks) {
    constexpr std::array schemas{"",
                                 "",
                                 "",
                                 "",
                                 "",
                                 "",
                                 "v:float64",
                                 "v:float32",
                                 "v:int32",
                                 "v:uint64",
                                 "v:decimal(12,3)",
                                 "v:date",
                                 "v:time",
                                 "v:timestamp",
                                 "v:timestamp(utc)",
                                 "v:timestamp(ns)"};
    constexpr std::array formats{"", "", "", "", "%d/%m/%Y", "%m/%d/%y %I:%M %p", "%d %b %Y", "%Y%m%d%H%M"};
    mr::table_options options;
    options.delimiter = ';';
    options.skip_rows = 0;
    options.on_error = mr::on_error::null;
    options.schema = mr::schema::from_string(schemas.at(types % 16));
    options.date_format = formats.at(types / 16 % 8);
    if ((marks & 1U) != 0) options.currency = "$,€";
    options.percent = (marks & 2U) != 0;
    if ((marks & 12U) == 12) options.decimal = ',';
    if ((marks & 48U) == 48) options.thousands = " ";
    return options;
}

/// Keeps only the digits, the decimal mark and the exponent, and hands those to strtod.
double amount_by_c_library(std::string cell, char decimal) {
    for (std::size_t at = 0; (at = cell.find("\u2212")) != std::string::npos;) cell.replace(at, 3, "-");
    std::string number = "0";
    bool negative = false;
    for (const char byte : cell) {
        if (byte >= '0' && byte <= '9') number += byte;
        if (byte == decimal) number += '.';
        if (byte == 'e' || byte == 'D') number += 'e';
        if (byte == '-' && number.back() == 'e') {
            number += '-';
        } else if (byte == '-' || byte == '(') {
            negative = true;
        }
    }
    const long double magnitude =
        std::strtold(number.c_str(), nullptr) / (cell.find('%') != std::string::npos ? 100 : 1);
    return static_cast<double>(negative ? -magnitude : magnitude);
}

bool amounts_agree(const std::vector<std::string>& cells, const outcome& seen, char decimal) {
    for (std::size_t row = 0; row < cells.size(); ++row) {
        if (seen.values[row][0] == "<null>") continue;
        const double found = std::strtod(seen.values[row][0].c_str(), nullptr);
        const double expected = amount_by_c_library(cells[row], decimal);
        if (std::nextafter(found, expected) != expected) return false; // The reference rounds twice.
    }
    return true;
}

/// A date of three numbers must not have been read if its day and month could change places throughout.
bool both_orders_fit(const std::vector<std::string>& cells, char mark) {
    const auto all_in = [&](const std::string& format) {
        return std::ranges::all_of(cells, [&](const std::string& cell) {
            std::tm parts{};
            const char* const rest = strptime(cell.c_str(), format.c_str(), &parts);
            return rest != nullptr && *rest == '\0' && cell.size() - cell.rfind(mark) == 5;
        });
    };
    return all_in(std::string{"%d"} + mark + "%m" + mark + "%Y") &&
           all_in(std::string{"%m"} + mark + "%d" + mark + "%Y");
}

} // namespace

void fuzz_spellings(std::string_view input) {
    if (input.size() < 2) return;
    static mr::context one_thread{{.threads = mr::caller_driven}};
    mr::table_options options =
        spelling_options(static_cast<unsigned char>(input[0]), static_cast<unsigned char>(input[1]));
    const std::vector<std::string> cells = spelled_cells(input.substr(2));
    const bool quoted = static_cast<unsigned char>(input[1]) >= 0xC0;
    std::string csv = "v;k\n";
    for (const std::string& cell : cells) csv += quoted ? '"' + cell + "\";k\n" : cell + ";k\n";

    const auto sets = mr::detail::available_instruction_sets();
    std::optional<outcome> reference;
    for (std::size_t index = sets.size(); index-- != 0; options.chunk_bytes += 37) {
        mr::detail::use_instruction_set(sets[index]);
        const outcome seen = table_of(text(csv), options, one_thread);
        if (!reference) reference = seen;
        if (seen != *reference) throw std::logic_error{(std::ostringstream{} << seen << "\nand " << *reference).str()};
    }
    if (!options.schema.empty()) return;
    const bool is_amount = reference->types.starts_with("v:int64") || reference->types.starts_with("v:float64");
    const bool is_guess = reference->types.starts_with("v:date") && options.date_format.empty() &&
                          (both_orders_fit(cells, '/') || both_orders_fit(cells, '.') || both_orders_fit(cells, '-'));
    if (is_guess || (is_amount && !amounts_agree(cells, *reference, '.') && !amounts_agree(cells, *reference, ',')))
        throw std::logic_error{(std::ostringstream{} << csv << "was misread as " << *reference).str()};
}

} // namespace test
