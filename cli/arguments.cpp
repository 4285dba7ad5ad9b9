#include "arguments.hpp"

#include "flag_wording.hpp"
#include "subcommands.hpp"
#include "terminal.hpp"

#include <millrace/parse/text/escape.hpp>
#include <millrace/version.h>

#include <fstream>
#include <sstream>

#include <CLI/CLI.hpp>

namespace millrace::cli {
namespace {

constexpr const char* examples = R"(Examples:
  millrace head trips.csv
  millrace stats trips.csv
  millrace stats --json --columns fare,tip 'trips/2024-*.csv.gz'
  millrace convert logs/ --columns at,user.id --output users.csv.zst
  millrace follow '/var/log/app/*.jsonl' --output typed/ --compression zstd
  millrace schema events.jsonl
  millrace rows --encoding cp1252 --decimal , --date-format %d.%m.%Y export.csv
  millrace rows --schema 'zip:string,price:decimal(10,2)' --on-error skip --rejects bad.jsonl orders.csv
  cat log.tsv | millrace records --delimiter tab --quoting none -

Exit status: 0 on success, 1 for bad input or I/O, 2 for bad usage.)";

/// The first of `names` is the flag's main name.
template <std::movable Settings>
CLI::Option* add_flag(CLI::App& command, const named_option<Settings>& option, std::span<const std::string_view> names,
                      Settings& into) {
    const bool turns_off = option.kind == option_use::on_by_default;
    const bool is_repeated = option.kind == option_use::repeated;
    std::string flags;
    for (const std::string_view name : names) flags += (flags.empty() ? "" : ",") + flag_named(name, turns_off);
    const std::string help = std::string{option.help} + (is_repeated ? " (repeatable)" : "");
    const CLI::callback_t set_each = [&option, &into,
                                      main = flag_named(names.front(), turns_off)](const CLI::results_t& given) {
        for (const std::string& value : given) option.set(into, value, main);
        return true;
    };
    if (option.kind == option_use::unset_by_default) {
        CLI::Option* const off =
            command.add_flag_callback(flag_named(names.front(), true), [set_each] { set_each({"false"}); });
        return command.add_flag_callback(
                          flags, [set_each] { set_each({"true"}); }, help)
            ->excludes(off->group("Reading"));
    }
    if (option.placeholder.empty())
        return command.add_flag_callback(
            flags, [turns_off, set_each] { set_each({turns_off ? "false" : "true"}); }, help);
    return command.add_option(flags, set_each, help)
        ->type_name(std::string{option.placeholder})
        ->multi_option_policy(is_repeated ? CLI::MultiOptionPolicy::TakeAll : CLI::MultiOptionPolicy::Throw);
}

/// The option takes a plan's text, whereas the flag takes the name of the plan's file.
void add_plan_flag(CLI::App& command, request& into) {
    const auto read_plan = [&into](const std::string& name) {
        std::ifstream file{path_from_utf8(name), std::ios::binary};
        std::ostringstream text;
        if (!(text << file.rdbuf())) throw usage_error{"--plan: cannot read a plan from " + escape_for_terminal(name)};
        into.options.plan = scan_plan::from_json(text.str());
    };
    command.add_option_function<std::string>("--plan", read_plan, "Read by this plan, as inspect prints it")
        ->type_name("FILE")
        ->group("Reading");
}

void add_read_flags(CLI::App& command, std::span<const named_read_option> options, request& into) {
    for (const named_read_option& option : options) {
        if (option.name == "plan") {
            add_plan_flag(command, into);
            continue;
        }
        std::vector names{flag_name_of(option_group::reading, option.name)};
        if (names.front() != option.name) names.push_back(option.name);
        add_flag<read_settings>(command, option, names, into)->group("Reading")->each([&](const std::string& value) {
            std::vector<given_flag>& given = into.read_flags;
            if (given.empty() || given.back().option != &option) given.push_back({&option, {}});
            given.back().values.push_back(value);
        });
    }
}

void add_writing_flags(CLI::App& command, const subcommand& added, request& into) {
    command.add_option("-o,--output", into.output, added.output_help)->required()->type_name("OUT")->group("Writing");
    for (const named_write_option& option : named_write_options()) {
        const std::array names{flag_name_of(option_group::writing, option.name)};
        // A flag without a group is left out of the help. It is still parsed, so that its refusal can say why.
        const bool is_refused = added.writes_segments && option.name == "append";
        add_flag(command, option, names, into.writing)->group(is_refused ? "" : "Writing");
    }
    command.add_flag("--out-header")
        ->description("Write names although --no-header is given")
        ->excludes("--no-out-header")
        ->group("Writing");
}

void add_subcommand(CLI::App& app, const subcommand& added, request& into) {
    CLI::App& command = *app.add_subcommand(added.name, added.help)->callback([&] { into.what = &added; });
    const std::string inputs = "Files, folders or patterns, compressed or not";
    command.add_option("FILE", into.files, added.writes_segments ? inputs : inputs + ", or - for standard input")
        ->required()
        ->type_name("");
    for (const named_option<request>& option : added.own_flags) add_flag(command, option, {&option.name, 1}, into);
    if (added.output_help != nullptr) add_writing_flags(command, added, into);
    add_read_flags(command, named_read_options(), into);
    command.add_option("--trace", into.trace_file, "Write a timeline of the workers here, for Perfetto")
        ->type_name("FILE");
    command.add_flag("--quiet", into.is_quiet, "Print no notices");
    if (!added.reads_types) return;
    add_read_flags(command, named_table_options(), into);
    command.add_option("--rejects", into.rejects_file, "Write the rejects here, as JSON Lines")
        ->type_name("FILE")
        ->group("Reading");
}

/// CLI11 would say only that a subcommand is required.
void refuse_unknown_subcommand(std::string_view given) {
    std::vector<std::string_view> names;
    std::string listed;
    for (const subcommand* each : subcommands) {
        names.emplace_back(each->name);
        listed += (listed.empty() ? "" : ", ") + std::string{each->name};
    }
    if (given.starts_with('-') || std::ranges::find(names, given) != names.end()) return;
    const std::string meant{nearest_name(given, names)};
    throw usage_error{"there is no subcommand \"" + escape_for_terminal(given, 60) + "\"; " +
                      (meant.empty() ? "choose one of " + listed : "did you mean " + meant + '?')};
}

/// CLI11 takes "[a,b]" for a list, but such an argument may be a file's name. A NUL, which no argument holds, hides the
/// bracket.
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
    if (!arguments.empty()) refuse_unknown_subcommand(arguments.front());
    request parsed;
    CLI::App app{"Reads and converts CSV, other delimited text and JSON Lines, fast and without silent loss.",
                 "millrace"};
    app.allow_windows_style_options(false); // A path may start with a slash.
    app.set_version_flag("--version", "millrace " MILLRACE_VERSION);
    app.footer(examples);
    app.require_subcommand(1);
    for (const subcommand* each : subcommands) add_subcommand(app, *each, parsed);

    try {
        keep_brackets(app, arguments);
        std::ranges::reverse(arguments);
        app.parse(arguments);
    } catch (const CLI::Success& asked) {
        app.exit(asked);
        return std::nullopt;
    } catch (const CLI::ParseError& wrong) {
        throw usage_error{escape_for_terminal(wrong.what()) + "; see millrace --help, or millrace COMMAND --help"};
    }
    const CLI::App& given = *app.get_subcommand(parsed.what->name);
    if (parsed.what->output_help != nullptr && given.count("--no-header") != 0 && given.count("--out-header") == 0)
        parsed.writing.header = false;
    return parsed;
}

} // namespace millrace::cli
