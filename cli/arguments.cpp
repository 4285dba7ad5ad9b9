#include "arguments.hpp"

#include <millrace/detail/printable.hpp>
#include <millrace/version.h>

#include <CLI/CLI.hpp>

namespace millrace::cli {
namespace {

constexpr const char* examples = R"(Examples:
  millrace stats trips.csv
  millrace stats --json --columns fare,tip 'trips/2024-*.csv.gz'
  millrace convert logs/ --columns at,user.id --output users.csv.zst
  millrace schema events.jsonl
  millrace rows --encoding cp1252 --decimal , --date-format %d.%m.%Y export.csv
  millrace rows --schema 'zip:string,price:decimal(10,2)' --on-error skip --rejects bad.jsonl orders.csv
  cat log.tsv | millrace records --delimiter tab --quoting none -

Exit status: 0 on success, 1 for bad input or I/O, 2 for bad usage.)";

/// `Option` is a named_option or a named_write_option, and `Settings` what it sets. The last name is the main one.
template <class Option, class Settings>
CLI::Option* add_flag(CLI::App& command, const Option& option, std::initializer_list<std::string_view> names,
                      Settings& into) {
    using use = detail::named_option::use;
    std::string flag;
    std::string all_flags;
    for (const std::string_view name : names) {
        if (name.empty()) continue;
        flag = (option.kind == use::on_by_default ? "--no-" : "--") + std::string{name};
        std::ranges::replace(flag, '_', '-');
        all_flags.insert(0, all_flags.empty() ? flag : flag + ',');
    }
    const std::string help = std::string{option.help} + (option.kind == use::repeated ? " (repeatable)" : "");
    const CLI::callback_t set_each = [&option, &into, flag](const CLI::results_t& given) {
        for (const std::string& value : given) option.set(into, value, flag);
        return true;
    };
    if (option.placeholder.empty()) {
        return command.add_flag_callback(
            all_flags, [&option, set_each] { set_each({option.kind == use::on_by_default ? "false" : "true"}); }, help);
    }
    return command.add_option(all_flags, set_each, help)
        ->type_name(std::string{option.placeholder})
        ->multi_option_policy(option.kind == use::repeated ? CLI::MultiOptionPolicy::TakeAll
                                                           : CLI::MultiOptionPolicy::Throw);
}

void add_reading_flags(CLI::App& command, std::span<const detail::named_option> options, request& into) {
    for (const detail::named_option& option : options)
        add_flag(command, option, {option.alias, option.name}, into)->group("Reading");
}

void add_writing_flags(CLI::App& command, request& into) {
    command
        .add_option("-o,--output", into.output, "A file, which appears whole or not at all, or - for standard output")
        ->required()
        ->type_name("OUT")
        ->group("Writing");
    for (const detail::named_write_option& option : detail::named_write_options())
        add_flag(command, option, {option.alias.empty() ? option.name : option.alias}, into.writing)->group("Writing");
    command.add_flag("--out-header")
        ->description("Write names although --no-header is given")
        ->excludes("--no-out-header")
        ->group("Writing");
}

/// CLI11 takes "[a,b]" for a list, and it may be a file's name. A NUL, which no argument holds, hides the bracket.
void keep_brackets(CLI::App& app, std::vector<std::string>& arguments) {
    for (std::string& argument : arguments) {
        if (argument.starts_with('[') && argument.ends_with(']')) argument += '\0';
    }
    for (CLI::App* command : app.get_subcommands({})) {
        for (CLI::Option* option : command->get_options())
            option->transform([](const std::string& value) { return value.substr(0, value.find('\0')); });
    }
}

} // namespace

std::optional<request> parse_arguments(std::vector<std::string> arguments) {
    request parsed;
    parsed.options.messages_name_flags = true;
    parsed.writing.messages_name_flags = true;
    CLI::App app{"Reads and converts CSV, other delimited text and JSON Lines, fast and without silent loss.",
                 "millrace"};
    app.allow_windows_style_options(false); // A path may start with a slash.
    app.set_version_flag("--version", "millrace " MILLRACE_VERSION);
    app.footer(examples);
    app.require_subcommand(1);

    const auto add_command = [&](const char* name, request::command what, const char* help) {
        CLI::App* command = app.add_subcommand(name, help)->callback([&parsed, what] { parsed.what = what; });
        command
            ->add_option("FILE", parsed.files, "Files, folders or patterns, compressed or not, or - for standard input")
            ->required()
            ->type_name("");
        if (what == request::command::convert) add_writing_flags(*command, parsed);
        add_reading_flags(*command, detail::named_read_options(), parsed);
        command->add_option("--trace", parsed.trace_file, "Write a timeline of the workers here, for Perfetto")
            ->type_name("FILE");
        if (what == request::command::records) return command;
        add_reading_flags(*command, detail::named_table_options(), parsed);
        command->add_option("--rejects", parsed.rejects_file, "Write the rejects here, as JSON Lines")
            ->type_name("FILE")
            ->group("Reading");
        return command;
    };
    add_command("stats", request::command::stats, "Each column's type, nulls, min, max and sum")
        ->add_flag("--json", parsed.json, "Print one JSON object");
    add_command("schema", request::command::schema, "The columns and their types, as --schema takes them");
    add_command("rows", request::command::rows, "Typed rows, one JSON object a line");
    add_command("records", request::command::records, "Raw records, one JSON array of strings a line");
    const CLI::App* convert = add_command("convert", request::command::convert, "Write the rows as CSV or JSON Lines");

    try {
        keep_brackets(app, arguments);
        std::ranges::reverse(arguments);
        app.parse(arguments);
    } catch (const CLI::Success& asked) {
        app.exit(asked);
        return std::nullopt;
    } catch (const CLI::ParseError& wrong) {
        throw usage_error{detail::printable(wrong.what()) + "; see millrace --help, or millrace COMMAND --help"};
    }
    if (!parsed.options.header && convert->count("--out-header") == 0) parsed.writing.header = false;
    return parsed;
}

} // namespace millrace::cli
