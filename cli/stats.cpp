#include "subcommands.hpp"
#include "summary.hpp"

#include <millrace/parse/text/escape.hpp>

#include <array>

#include <fmt/format.h>

namespace millrace::cli {
namespace {

constexpr std::size_t widest_text = 28;

std::string shown(const std::string& json, bool is_text) {
    if (json == "null") return "";
    if (!json.starts_with('"')) return json;
    return is_text ? escape_for_terminal(json, widest_text) : json.substr(1, json.size() - 2);
}

/// The statistics as an aligned table, under a line with the size and the speed.
std::string format_report(const statistics& figures, std::uint64_t bytes, std::chrono::duration<double> elapsed) {
    using row = std::array<std::string, 6>;
    std::vector<row> rows{{"column", "type", "nulls", "min", "max", "sum"}};
    for (const column_summary& each : figures.summaries()) {
        const bool is_text = each.type == "string";
        const std::string kind = each.type.substr(0, each.type.find('<')); // Members have lines of their own.
        rows.push_back({escape_for_terminal(each.name, 2 * widest_text), kind, std::to_string(each.nulls),
                        shown(each.min, is_text), shown(each.max, is_text), shown(each.sum, false)});
    }
    const double megabytes = static_cast<double>(bytes) / 1e6;
    std::string text = fmt::format("{} rows, {} columns, {:.1f} MB in {:.3f} s ({:.0f} MB/s)\n", figures.row_count(),
                                   figures.column_count(), megabytes, elapsed.count(), megabytes / elapsed.count());
    if (rows.size() == 1) return text;

    std::array<std::size_t, 6> widths{};
    for (const row& cells : rows) {
        for (std::size_t at = 0; at < cells.size(); ++at) widths[at] = std::max(widths[at], terminal_width(cells[at]));
    }
    for (const row& cells : rows) {
        for (std::size_t at = 0; at < cells.size(); ++at) {
            const std::string blanks(widths[at] - terminal_width(cells[at]), ' ');
            text += (at == 0 ? "\n" : "  ") + (at < 2 ? cells[at] + blanks : blanks + cells[at]);
        }
        text.erase(text.find_last_not_of(' ') + 1);
    }
    return text + '\n';
}

void print_stats(command_input& input, const request& asked) {
    const auto began = std::chrono::steady_clock::now();
    const statistics figures = summarise(input, true).figures;
    output{}.write(asked.json ? figures.to_json() + '\n'
                              : format_report(figures, input.bytes_done(), std::chrono::steady_clock::now() - began));
}

constexpr auto stats_flags = std::to_array<named_option<request>>({
    {"json", option_value::boolean, "", "Print one JSON object",
     [](request& to, const std::string&) { to.json = true; }},
});

} // namespace

const subcommand stats_command{
    .name = "stats",
    .help = "Each column's type, nulls, min, max and sum",
    .run = print_stats,
    .own_flags = stats_flags,
};

} // namespace millrace::cli
