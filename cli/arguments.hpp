#pragma once

#include <millrace/parse/named_options.hpp>

namespace millrace::cli {

struct subcommand;

/// A flag for a read option, with each value that it was given.
struct given_flag {
    const named_read_option* option;
    std::vector<std::string> values;
};

struct request : read_settings {
    const subcommand* what = nullptr;
    std::vector<std::string> files;
    std::vector<given_flag> read_flags;
    std::string rejects_file;
    std::string trace_file;
    bool json = false;
    bool is_quiet = false;
    std::string output = "-";
    write_options writing;
    bool once = false;
    std::optional<std::uint64_t> segment_bytes;
    std::optional<std::chrono::nanoseconds> segment_age;
};

/// Nothing if the arguments asked for help or the version, which has then been printed.
/// Throws usage_error.
std::optional<request> parse_arguments(std::vector<std::string> arguments);

} // namespace millrace::cli
