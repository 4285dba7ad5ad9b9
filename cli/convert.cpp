// This file has two subcommands: `convert`, and `rows`, which converts to JSON Lines on standard output.

#include "command_input.hpp"
#include "interruption.hpp"
#include "parquet_advice.hpp"
#include "subcommands.hpp"

#include <millrace/parse/read/read_table.hpp>
#include <millrace/parse/write/write_table.hpp>

#include <algorithm>

namespace millrace::cli {
namespace {

/// One read's batches, for a writer that may have to start over with it.
class restarting_batches {
public:
    struct starts_over {};

    restarting_batches(command_input& input, bool can_be_undone, bool copies_text) : input_{input} {
        table_options options =
            input.for_final_types(can_be_undone ? [this] { has_restarted_ = true; } : std::function<void()>{});
        if (copies_text) options.infer = infer::stated;
        batches_ = read_batches(input.from(), std::move(options));
    }

    /// Throws starts_over, which makes the writer drop its file. The next call gives the rows from the first on.
    async_generator<batch> until_restart() {
        if (!next_) next_ = co_await batches_->next();
        has_restarted_ = false;
        for (; next_; next_ = co_await batches_->next()) {
            if (has_restarted_) throw starts_over{};
            input_.take_rejects(next_->rejects());
            co_yield *next_;
        }
    }

private:
    command_input& input_;
    std::optional<async_generator<batch>> batches_;
    std::optional<batch> next_;
    bool has_restarted_ = false;
};

void write(command_input& input, const std::string& name, write_options options, bool copies_text) {
    const bool is_printed = name == "-";
    const sink to = is_printed ? sink::descriptor(1) : sink{path_from_utf8(name)};
    options.sync = options.sync && !is_printed;
    options.allow_schema_change = input.options().allow_schema_change;
    // Rows that have gone to a pipe or a device cannot be taken back.
    restarting_batches batches{input, !is_printed && is_plain_file_or_missing(path_from_utf8(name)), copies_text};
    input.run([&] {
        for (;;) {
            task<void> writing = write_batches(to, batches.until_restart(), options);
            try {
                if (is_printed) return input.runtime().block_on(std::move(writing));
                return run_until_interrupted(input.runtime(), std::move(writing));
            } catch (const restarting_batches::starts_over&) {
                continue;
            }
        }
    });
}

/// Delimited text stays as it was written, unless a flag is about types or their formats.
bool only_copies_text(const request& asked) {
    constexpr std::array<std::string_view, 9> about_types{"schema",  "infer",       "infer_from_all_rows",
                                                          "decimal", "thousands",   "currency",
                                                          "percent", "date_format", "column_formats"};
    const auto is_about_types = [&](const given_flag& flag) {
        return std::ranges::count(about_types, flag.option->name) != 0;
    };
    const write_options& out = asked.writing;
    const format to = out.format != format::automatic ? out.format : format_for_name(asked.output);
    // An appender matches the decimal mark of the file, which it can do only for numbers.
    return to == format::csv && out.decimal == '.' && !out.for_spreadsheet && !out.append && !asked.options.plan &&
           std::ranges::none_of(asked.read_flags, is_about_types);
}

void print_rows(command_input& input, const request& asked) {
    write_options writing = asked.writing;
    writing.format = format::jsonl;
    write(input, asked.output, writing, false);
}

void convert(command_input& input, const request& asked) {
    refuse_parquet(asked);
    write_options writing = asked.writing;
    writing.on_notice = [&input](const std::string& notice) { input.say(notice); };
    write(input, asked.output, writing, only_copies_text(asked));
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
