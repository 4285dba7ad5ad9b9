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
    // This constructor is user-provided, because g++ 12 miscompiles an aggregate in a co_await.
    write_options() {} // NOLINT(modernize-use-equals-default)

    /// By default JSON Lines for .jsonl, .ndjson and .json, before any compression suffix, and otherwise CSV.
    millrace::format format = millrace::format::automatic;
    millrace::compression compression = millrace::compression::automatic;
    /// The compression level, on the scale of the compressor's own tool. The default is a fast level.
    std::optional<int> level;

    /// The default is a tab for .tsv and .tab files, otherwise a semicolon if the decimal mark is a comma, and
    /// otherwise a comma.
    text_mark delimiter;
    bool header = true;
    /// Quotes every field but a null.
    bool quote_all = false;
    std::string null_word;
    char decimal = '.';
    /// Either "\n" or "\r\n". The default is "\n", except for a spreadsheet or when appending to rows that end in
    /// "\r\n".
    std::string line_end;
    /// Adds a BOM, CRLF, and an apostrophe before text that a spreadsheet would run.
    bool for_spreadsheet = false;

    /// Writes each member of a struct as a column of its own, named by its path: "user.id".
    bool flatten = false;

    /// Takes batches whose schema changes, as a reader with this option gives them. CSV cannot gain a column.
    bool allow_schema_change = false;

    /// Adds the rows to the end of a file, after checking its header.
    bool append = false;
    /// Makes sure that the data is on the device before the file's name appears.
    bool sync = true;

    /// Called once for each thing that would not read back as it was written. It never runs concurrently with the
    /// generator.
    detail::plain_function<void(const std::string&)> on_notice;
};

} // namespace millrace
