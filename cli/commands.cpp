#include "commands.hpp"

#include "interruption.hpp"
#include "reading.hpp"
#include "report.hpp"

#include <millrace/detail/printable.hpp>
#include <millrace/parse/detail/write_records.hpp>
#include <millrace/parse/read/fold.hpp>
#include <millrace/parse/write/write_table.hpp>

#include <algorithm>
#include <cctype>

namespace millrace::cli {
namespace {

/// What one block adds to a summary. Workers make these in parallel, and they are merged in order.
struct block_summary {
    batch rows; ///< For its rejects. In the total it is the first batch, for its schema.
    statistics figures;
};

block_summary summarise(reading& input, bool with_figures) {
    const auto step = [with_figures](block_summary& part, const batch& rows) {
        part.rows = rows;
        if (with_figures) part.figures.add(rows);
    };
    const auto merge = [&input](block_summary& total, block_summary&& part) {
        input.take_rejects(part.rows.rejects());
        if (total.rows.column_count() == 0) total.rows = part.rows;
        total.figures.add(std::move(part.figures));
    };
    const block_summary nothing;
    block_summary all;
    input.run([&] { all = input.runtime().block_on(fold<batch>(input.from(), nothing, step, merge, input.options())); },
              true);
    return all;
}

void print_stats(reading& input, bool as_json) {
    const auto began = std::chrono::steady_clock::now();
    const statistics figures = summarise(input, true).figures;
    output{}.write(as_json ? figures.to_json() + '\n'
                           : format_report(figures, input.bytes_done(), std::chrono::steady_clock::now() - began));
}

void print_schema(reading& input) {
    const std::string text = summarise(input, false).rows.schema().to_string();
    output{}.write((is_output_a_terminal() ? detail::printable(text) : text) + '\n');
}

void print_records(reading& input) {
    const table_options& options = input.options();
    const bool is_utf8 = !std::ranges::equal(options.encoding, std::string_view{"bytes"}, {}, [](char letter) {
        return std::tolower(static_cast<unsigned char>(letter));
    });
    input.runtime().block_on(detail::write_records(sink::descriptor(1), read_records(input.from(), options), is_utf8));
}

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

} // namespace

void run(const request& asked) {
    reading input{asked};
    write_options writing = asked.writing;
    switch (asked.what) {
    case request::command::stats: print_stats(input, asked.json); break;
    case request::command::schema: print_schema(input); break;
    case request::command::records: print_records(input); break;
    case request::command::rows:
        writing.format = format::jsonl;
        write(input, asked.output, writing);
        break;
    case request::command::convert:
        writing.on_notice = [&input](const std::string& notice) { input.say(notice); };
        write(input, asked.output, writing);
        break;
    }
    input.end_trace();
}

} // namespace millrace::cli
