#include "command_input.hpp"
#include "subcommands.hpp"

#include <millrace/parse/read/read_table.hpp>

namespace millrace::cli {
namespace {

void print_plan(command_input& input, const request& /*asked*/) {
    output{}.write(input.runtime().block_on(inspect(input.from(), input.options())).to_json());
}

} // namespace

const subcommand inspect_command{
    .name = "inspect",
    .help = "The layout, the types and their evidence, as --plan takes them",
    .run = print_plan,
};

} // namespace millrace::cli
