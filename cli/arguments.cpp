#include "arguments.hpp"

#include <millrace/detail/printable.hpp>
#include <millrace/version.h>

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

void add_flags(CLI::App& command, std::span<const detail::named_option> options, request& into) {
    using use = detail::named_option::use;
    for (const detail::named_option& option : options) {
        std::string flag = (option.kind == use::on_by_default ? "--no-" : "--") + std::string{option.name};
        std::ranges::replace(flag, '_', '-');
        const std::string help = std::string{option.help} + (option.kind == use::repeated ? " (repeatable)" : "");
        const CLI::callback_t set_each = [&option, &into, flag](const CLI::results_t& given) {
            for (const std::string& value : given) option.set(into, value, flag);
            return true;
        };
        if (option.placeholder.empty()) {
            command.add_flag_callback(
                flag, [&option, set_each] { set_each({option.kind == use::on_by_default ? "false" : "true"}); }, help);
        } else {
            const std::string alias = option.alias.empty() ? "" : ",--" + std::string{option.alias};
            command.add_option(flag + alias, set_each, help)
                ->type_name(std::string{option.placeholder})
                ->multi_option_policy(option.kind == use::repeated ? CLI::MultiOptionPolicy::TakeAll
                                                                   : CLI::MultiOptionPolicy::Throw);
        }
    }
}

} // namespace

std::optional<request> parse_arguments(std::vector<std::string> arguments) {
    request parsed;
    parsed.options.messages_name_flags = true;
    CLI::App app{"Reads CSV and other delimited text, fast and without silent loss.", "millrace"};
    app.allow_windows_style_options(false); // A path may start with a slash.
    app.set_version_flag("--version", "millrace " MILLRACE_VERSION);
    app.footer(examples);
    app.require_subcommand(1);

    const auto add_command = [&](const char* name, request::command what, const char* help) {
        CLI::App* command = app.add_subcommand(name, help)->callback([&parsed, what] { parsed.what = what; });
        command->add_option("FILE", parsed.file, "A text, gzip or zstd file, or - for standard input")
            ->required()
            ->type_name("");
        add_flags(*command, detail::named_read_options(), parsed);
        if (what == request::command::records) return command;
        add_flags(*command, detail::named_table_options(), parsed);
        command->add_option("--rejects", parsed.rejects_file, "Write the rejects here, as JSON Lines")
            ->type_name("FILE");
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
