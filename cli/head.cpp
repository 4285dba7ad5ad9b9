#include "command_input.hpp"
#include "subcommands.hpp"

#include <millrace/parse/read/read_table.hpp>
#include <millrace/parse/table/display.hpp>

namespace millrace::cli {
namespace {

void print_head(command_input& input, const request& /*asked*/) {
    table_options options = input.options();
    if (options.max_rows == unlimited) options.max_rows = display_options{}.rows;
    const table rows = input.runtime().block_on(read_table(input.from(), options));
    for (const batch& each : rows.batches()) input.take_rejects(each.rejects());
    output{}.write(display_as_text(rows, {.rows = rows.row_count(), .width = output_width()}));
}

constexpr auto head_flags = std::to_array<named_option<request>>({
    {"n", option_value::count, "N", "The number of rows, as --max-rows (default: 10)",
     [](request& to, const std::string& text) { find_read_option("max_rows").set(to, text, "-n"); }},
});

} // namespace

const subcommand head_command{
    .name = "head",
    .help = "The first rows with their types, as an aligned table",
    .run = print_head,
    .streams = true,
    .own_flags = head_flags,
};

} // namespace millrace::cli
