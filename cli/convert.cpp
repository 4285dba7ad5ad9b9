// convert, and rows, which converts to JSON Lines on standard output.

#include "interruption.hpp"
#include "parquet_advice.hpp"
#include "reading.hpp"
#include "subcommands.hpp"

#include <millrace/parse/read/read_table.hpp>
#include <millrace/parse/write/write_table.hpp>

namespace millrace::cli {
namespace {

async_generator<batch> batches_of(reading& input) {
    async_generator<batch> batches = read_batches(input.from(), input.options());
    while (const std::optional<batch> rows = co_await batches.next()) {
        input.take_rejects(rows->rejects());
        co_yield *rows;
    }
}

void write(reading& input, const std::string& name, write_options options) {
    const bool is_printed = name == "-";
    const sink to = is_printed ? sink::descriptor(1) : sink{path_from_utf8(name)};
    options.sync = options.sync && !is_printed;
    // Rows that have gone to a pipe or a device cannot be taken back.
    const bool can_be_undone = !is_printed && is_plain_file_or_missing(path_from_utf8(name));
    const auto attempt = [&] {
        task<void> writing = write_batches(to, batches_of(input), options);
        if (is_printed) {
            input.runtime().block_on(std::move(writing));
        } else {
            run_until_interrupted(input.runtime(), std::move(writing));
        }
    };
    input.run(attempt, can_be_undone);
}

void print_rows(reading& input, const request& asked) {
    write_options writing = asked.writing;
    writing.format = format::jsonl;
    write(input, asked.output, writing);
}

void convert(reading& input, const request& asked) {
    refuse_parquet(asked);
    write_options writing = asked.writing;
    writing.on_notice = [&input](const std::string& notice) { input.say(notice); };
    write(input, asked.output, writing);
}

} // namespace

const subcommand rows_command{
    .name = "rows",
    .help = "Typed rows, one JSON object a line",
    .run = print_rows,
    .streams = true,
};

const subcommand convert_command{
    .name = "convert",
    .help = "Write the rows as CSV or JSON Lines",
    .run = convert,
    .streams = true,
    .output_help = "A file, which appears whole or not at all, or - for standard output",
};

} // namespace millrace::cli
