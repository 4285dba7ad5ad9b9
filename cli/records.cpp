#include "command_input.hpp"
#include "subcommands.hpp"

#include <millrace/parse/read/read_text.hpp>
#include <millrace/parse/write/write_records.hpp>

namespace millrace::cli {
namespace {

void print_records(command_input& input, const request& /*asked*/) {
    input.runtime().block_on(write_records(sink::descriptor(1), read_records(input.from(), input.options())));
}

} // namespace

const subcommand records_command{
    .name = "records",
    .help = "Raw records, one JSON array of strings a line",
    .run = print_records,
    .reads_types = false,
    .streams = true,
};

} // namespace millrace::cli
