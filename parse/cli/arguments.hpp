#pragma once

#include <millrace/io/context.hpp>
#include <millrace/parse/read/options.hpp>

#include <optional>
#include <string>
#include <vector>

namespace millrace::cli {

struct request {
    enum class command : std::uint8_t { stats, rows, records };

    command what = command::stats;
    std::string file;
    std::string rejects_file;
    bool json = false;
    table_options options;
    context_options runtime;
};

/// Nothing if the arguments asked for help or the version, which has then been printed.
/// Throws usage_error.
std::optional<request> parse_arguments(std::vector<std::string> arguments);

} // namespace millrace::cli
