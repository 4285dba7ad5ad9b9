#include "arguments.hpp"

#include <millrace/detail/printable.hpp>
#include <millrace/parse/text/parse_as.hpp>
#include <millrace/parse/text/strip.hpp>

#include <CLI/CLI.hpp>

namespace millrace::cli {
namespace {

constexpr const char* examples = R"(Examples:
  millrace stats trips.csv
  millrace stats --json --columns fare,tip trips.csv.gz
  millrace rows --encoding cp1252 --decimal , --date-format %d.%m.%Y export.csv
  millrace rows --schema 'zip:string,price:decimal(10,2)' --on-error skip --rejects bad.jsonl orders.csv
  cat log.tsv | millrace records --delimiter tab --quoting none -

Exit status: 0 on success, 1 for bad input or I/O, 2 for bad usage.)";

[[noreturn]] void refuse(const std::string& flag, const std::string& value, const std::string& wanted) {
    throw usage_error{flag + " takes " + wanted + ", not " + detail::in_quotes(value)};
}

/// Declares the flags of one subcommand.
class flags {
public:
    explicit flags(CLI::App& command) noexcept : command_{command} {}

    void repeatable(const std::string& flag, const std::string& placeholder, const std::string& help,
                    const std::function<void(const std::string&)>& take) {
        value(flag, placeholder, help + " (repeatable)", take)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    }

    CLI::Option* value(const std::string& flag, const std::string& placeholder, const std::string& help,
                       const std::function<void(const std::string&)>& take) {
        const CLI::callback_t take_each = [take](const CLI::results_t& given) {
            std::ranges::for_each(given, take);
            return true;
        };
        return command_.add_option(flag, take_each, help)->type_name(placeholder);
    }

    void character(const std::string& flag, const std::string& help, std::optional<char>& into) {
        value(flag, "CHAR", help, [flag, &into](const std::string& text) {
            const bool is_tab = text == "tab" || text == "\\t";
            if (text.size() != 1 && !is_tab) refuse(flag, text, "one ASCII character, or tab");
            into = is_tab ? '\t' : text[0];
        });
    }

    template <class Target>
    void count(const std::string& flag, const std::string& help, Target& into, std::uint64_t least = 0,
               std::uint64_t most = unlimited) {
        value(flag, "N", help, [=, &into](const std::string& text) {
            const auto number = parse_as<std::uint64_t>(text);
            if (!number || *number < least || *number > most) {
                refuse(flag, text,
                       "a whole number from " + std::to_string(least) +
                           (most != unlimited ? " to " + std::to_string(most) : ""));
            }
            into = *number;
        });
    }

    template <class Target>
    void bytes(const std::string& flag, const std::string& help, Target& into) {
        value(flag, "SIZE", help, [flag, &into](const std::string& text) {
            const std::size_t unit = std::min(text.find_first_not_of("0123456789"), text.size());
            const std::map<std::string, unsigned> shifts{{"", 0},     {"K", 10}, {"KiB", 10}, {"M", 20},
                                                         {"MiB", 20}, {"G", 30}, {"GiB", 30}};
            const auto shift = shifts.find(text.substr(unit));
            const std::uint64_t number = parse_as<std::uint64_t>(text.substr(0, unit)).value_or(0);
            if (number == 0 || shift == shifts.end() || number > unlimited >> shift->second)
                refuse(flag, text, "a size such as 4096, 64K, 16M or 1G");
            into = number << shift->second;
        });
    }

    /// `names` has the enumerators in order, between bars.
    template <class Enum>
    void choice(const std::string& flag, const std::string& names, const std::string& help, Enum& into) {
        value(flag, names, help, [=, &into](const std::string& text) {
            const std::size_t at = ('|' + names + '|').find('|' + text + '|');
            if (at == std::string::npos || text.find('|') != std::string::npos) refuse(flag, text, "one of " + names);
            into = static_cast<Enum>(std::ranges::count(names.substr(0, at), '|'));
        });
    }

private:
    CLI::App& command_;
};

/// Names are separated as in a schema: by commas, and in double quotes if they hold one.
void add_names(const std::string& list, std::vector<std::string>& names) {
    std::string name;
    bool quoted = false;
    for (std::size_t at = 0; at <= list.size(); ++at) {
        if (at == list.size() || (list[at] == ',' && !quoted)) {
            names.emplace_back(strip(std::exchange(name, {})));
        } else if (list[at] == '"' && quoted && list[at + 1] == '"') {
            name += list[at++];
        } else if (list[at] == '"' && (quoted || strip(name).empty())) {
            quoted = !quoted;
        } else {
            name += list[at];
        }
    }
}

void add_read_flags(CLI::App& command, request& into) {
    table_options& options = into.options;
    flags add{command};
    command.add_option("FILE", into.file, "A text, gzip or zstd file, or - for standard input")
        ->required()
        ->type_name("");
    add.value("--encoding", "NAME", "Any that iconv knows (default: utf-8)",
              [&](const std::string& name) { options.encoding = name; });
    add.character("--delimiter", "Default: found among , ; tab and |", options.delimiter);
    add.choice("--quoting", "standard|strict|lenient|none", "How quotes are read", options.quoting);
    add.character("--escape", "Makes the next character plain text", options.escape);
    add.character("--comment", "Skip lines that start with this", options.comment);
    add.count("--skip-rows", "Lines to skip at the start", options.skip_rows);
    add.count("--skip-footer", "Records to drop at the end", options.skip_footer);
    add.count("--max-rows", "Stop after this many rows", options.max_rows);
    add.count("--threads", "Default: the CPUs that this process may use", into.runtime.threads, 1, 4096);
    add.choice("--backend", "auto|uring|asio", "How I/O is done", into.runtime.backend);
    add.bytes("--chunk-bytes", "How much is read and parsed at a time", options.chunk_bytes);
    add.bytes("--memory-bytes", "Budget for reading ahead (default: 256M)", options.memory_bytes);
    add.bytes("--max-record-bytes", "Longest record (default: 16M)", options.max_record_bytes);
    add.bytes("--max-zstd-window-bytes", "Largest zstd window (default: 128M)", options.max_zstd_window_bytes);
    add.bytes("--max-inflated-bytes", "Refuse input that inflates to more", options.max_inflated_bytes);
}

void add_table_flags(CLI::App& command, request& into) {
    table_options& options = into.options;
    flags add{command};
    add.repeatable("--schema", "NAME:TYPE,...", "Types of some or all columns", [&](const std::string& text) {
        options.schema = schema::from_string(options.schema.empty() ? text : options.schema.to_string() + ',' + text);
    });
    add.repeatable("--columns", "NAME,...", "Read only these",
                   [&](const std::string& list) { add_names(list, options.columns); });
    command.add_flag_callback("--no-header", [&] { options.header = false; }, "The first row is data");
    command.add_flag_callback("--no-trim", [&] { options.trim = false; }, "Keep blanks around names and values");
    command.add_flag("--ragged", options.ragged, "Pad short rows with nulls");
    add.value("--decimal", ".|,", "The decimal mark", [&](const std::string& mark) {
        if (mark.size() != 1) refuse("--decimal", mark, "a point or a comma");
        options.decimal = mark[0];
    });
    add.value("--thousands", "MARK", "The mark between groups of digits",
              [&](const std::string& mark) { options.thousands = mark; });
    add.repeatable(
        "--date-format", "[NAME=]FORMAT", "Such as %d/%m/%Y, for all columns or one", [&](const std::string& text) {
            const std::size_t equals = text.rfind('=');
            if (equals == std::string::npos && !options.date_format.empty())
                refuse("--date-format", text, "NAME=FORMAT after its first use");
            (equals == std::string::npos ? options.date_format : options.column_formats[text.substr(0, equals)]) =
                text.substr(equals + 1);
        });
    add.repeatable("--null", "WORD", "Another spelling of null",
                   [&](const std::string& word) { options.null_words.push_back(word); });
    add.choice("--on-error", "fail|skip|null", "What to do with a bad row", options.on_error);
    add.count("--max-errors", "Fail after this many rejects (default: 1000000)", options.max_errors);
    add.count("--max-columns", "Most columns (default: 100000)", options.max_columns, 1);
    add.value("--rejects", "FILE", "Write the rejects here, as JSON Lines",
              [&](const std::string& path) { into.rejects_file = path; });
}

} // namespace

std::optional<request> parse_arguments(std::vector<std::string> arguments) {
    request parsed;
    parsed.options.messages_name_flags = true;
    CLI::App app{"Reads CSV and other delimited text, fast and without silent loss.", "millrace"};
    app.set_version_flag("--version", "millrace " MILLRACE_VERSION_TEXT);
    app.footer(examples);
    app.require_subcommand(1);

    const auto add_command = [&](const char* name, request::command what, const char* help) {
        CLI::App* command = app.add_subcommand(name, help)->callback([&parsed, what] { parsed.what = what; });
        add_read_flags(*command, parsed);
        if (what != request::command::records) add_table_flags(*command, parsed);
        return command;
    };
    add_command("stats", request::command::stats, "Each column's type, nulls, min, max and sum")
        ->add_flag("--json", parsed.json, "Print one JSON object");
    add_command("rows", request::command::rows, "Typed rows, one JSON object a line");
    add_command("records", request::command::records, "Raw records, one JSON array of strings a line");

    try {
        std::ranges::reverse(arguments);
        app.parse(arguments);
    } catch (const CLI::Success& asked) {
        app.exit(asked);
        return std::nullopt;
    } catch (const CLI::ParseError& wrong) {
        throw usage_error{detail::printable(wrong.what()) + "; see millrace --help, or millrace COMMAND --help"};
    }
    return parsed;
}

} // namespace millrace::cli
