#include "fuzz/logs.hpp"

#include "support/outcome.hpp"
#include "text/utf8.hpp"

#include <sstream>

namespace test {

void fuzz_logs(std::string_view input) {
    constexpr std::size_t choice_bytes = 3;
    if (input.size() < choice_bytes) return;
    const auto choice = [chosen = input](std::size_t at) { return static_cast<unsigned char>(chosen[at]); };
    input.remove_prefix(choice_bytes);

    mr::table_options options;
    if (choice(0) % 3 == 1) options.pattern = "combined";
    if (choice(0) % 3 == 2) {
        options.pattern = input.substr(0, input.find('\n'));
        input.remove_prefix(std::min(input.size(), options.pattern.size() + 1));
    }
    if (options.pattern.empty()) options.format = mr::format::logfmt;
    options.on_error = std::array{mr::on_error::skip, mr::on_error::null, mr::on_error::fail}[choice(1) % 3];
    options.ragged = (choice(1) & 16U) != 0;
    options.keep_empty_rows = (choice(1) & 32U) != 0;
    options.trim = (choice(1) & 64U) == 0;

    outcome whole;
    try {
        whole = table_of(text(std::string{input}), options);
    } catch (const mr::usage_error&) {
        return; // The pattern cannot work.
    }
    options.chunk_bytes = 1U + choice(2);
    const outcome in_chunks = table_of(text(std::string{input}), options);
    if (in_chunks != whole) {
        std::ostringstream both;
        both << "whole: " << whole << "\nin chunks: " << in_chunks;
        throw std::logic_error{both.str()};
    }
    for (const std::vector<std::string>& row : whole.values) {
        for (const std::string& cell : row) {
            if (mr::detail::find_invalid_utf8(cell) != std::string::npos) throw std::logic_error{"a cell is not UTF-8"};
        }
    }
}

} // namespace test
