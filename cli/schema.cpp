#include "subcommands.hpp"
#include "summary.hpp"

#include <millrace/parse/text/escape.hpp>

namespace millrace::cli {
namespace {

void print_schema(command_input& input, const request& /*asked*/) {
    const std::string text = summarise(input, false).rows.schema().to_string();
    output{}.write((is_output_a_terminal() ? escape_for_terminal(text) : text) + '\n');
}

} // namespace

const subcommand schema_command{
    .name = "schema",
    .help = "The columns and their types, as --schema takes them",
    .run = print_schema,
};

} // namespace millrace::cli
