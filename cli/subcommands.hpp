#pragma once

#include "arguments.hpp"

#include <array>

namespace millrace::cli {

class command_input;

/// One subcommand. Each is defined in a file of its own name.
struct subcommand {
    const char* name;
    const char* help;
    void (*run)(command_input& input, const request& asked);
    /// Whether it takes the flags of typed reads.
    bool reads_types = true;
    /// Whether data goes to standard output while the input is read, unless --output names a file.
    bool streams = false;
    /// The help text of --output. A subcommand that has this text requires that flag, and takes the flags of the write
    /// options.
    const char* output_help = nullptr;
    /// The flags that no other subcommand has.
    std::span<const named_option<request>> own_flags = {};
    /// Whether it follows files into a folder of segments, and commits the file of --rejects with them.
    bool writes_segments = false;
};

extern const subcommand head_command;
extern const subcommand stats_command;
extern const subcommand schema_command;
extern const subcommand inspect_command;
extern const subcommand rows_command;
extern const subcommand records_command;
extern const subcommand convert_command;
extern const subcommand follow_command;

/// In the order of --help.
inline constexpr std::array subcommands{
    &head_command,  //
    &stats_command, //
    &schema_command, &inspect_command, &rows_command, &records_command, &convert_command, &follow_command,
};

} // namespace millrace::cli
