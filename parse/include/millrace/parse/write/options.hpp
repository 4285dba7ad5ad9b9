#pragma once

#include <millrace/detail/plain_function.hpp>
#include <millrace/io/compression.hpp>
#include <millrace/parse/format.hpp>
#include <millrace/parse/read/text_mark.hpp>

#include <optional>
#include <string>

namespace millrace {

/// The options of every writer; docs/writing.md has the details.
struct write_options {
    // User-provided: g++ 12 miscompiles an aggregate in a co_await.
    write_options() {} // NOLINT(modernize-use-equals-default)

    /// By default JSON Lines for .jsonl, .ndjson and .json, before any compression suffix, and otherwise CSV.
    millrace::format format = millrace::format::automatic;
    millrace::compression compression = millrace::compression::automatic;
    /// As the compressor's own tool counts. By default a fast one.
    std::optional<int> level;

    /// By default a comma; a tab for .tsv and .tab, and otherwise a semicolon with a decimal comma.
    text_mark delimiter;
    bool header = true;
    /// Quotes every field but a null.
    bool quote_all = false;
    std::string null_word;
    char decimal = '.';
    /// "\n" or "\r\n". By default the first, but for a spreadsheet, or after rows that end in the second.
    std::string line_end;
    /// Adds a BOM, CRLF, and an apostrophe before text that a spreadsheet would run.
    bool for_spreadsheet = false;

    /// Writes each member of a struct as a column of its own, named by its path: "user.id".
    bool flatten = false;

    /// Takes batches whose schema changes, as a reader with this option gives them. CSV cannot gain a column.
    bool allow_schema_change = false;

    /// Adds the rows to the end of a file, after checking its header.
    bool append = false;
    /// The data is on the device before the name appears.
    bool sync = true;

    /// Told once of each thing that would not read back as it is. It never runs beside the generator.
    detail::plain_function<void(const std::string&)> on_notice;
};

} // namespace millrace
