#pragma once

#include <millrace/detail/plain_function.hpp>
#include <millrace/parse/format.hpp>
#include <millrace/parse/read/decimal_mark.hpp>
#include <millrace/parse/read/header_option.hpp>
#include <millrace/parse/read/position.hpp>
#include <millrace/parse/read/quoting.hpp>
#include <millrace/parse/read/scan_plan.hpp>
#include <millrace/parse/read/text_mark.hpp>
#include <millrace/parse/table/schema.hpp>

#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace millrace {
namespace detail {
class row_maker;
} // namespace detail

inline constexpr std::uint64_t unlimited = std::numeric_limits<std::uint64_t>::max();

/// Progress is counted in bytes as they are stored, before inflating and decoding.
struct progress {
    std::uint64_t bytes_done = 0;
    std::optional<std::uint64_t> bytes_total; ///< Unknown on a pipe.
};

/// A boundary between records, from split_points.
struct split_point {
    std::uint64_t offset = 0; ///< In the stored bytes.
    std::uint64_t line = 1;
    std::uint64_t text_offset = 0; ///< In the decoded text. For UTF-8, `offset` is used in its place.

    bool operator==(const split_point&) const = default;
};

struct split_range {
    split_point begin;
    split_point end;
};

/// Which program's conventions the text follows. A database dump has tabs, no quotes, no header, backslash sequences
/// and \N for null.
enum class dialect : std::uint8_t {
    standard, ///< CSV and its relatives.
    postgres, ///< The text format of COPY.
    mysql,    ///< SELECT ... INTO OUTFILE and mysqldump --tab, also of MariaDB.
    spark,    ///< CSV as Spark writes it: a backslash escapes a quote or a backslash, inside quotes only.
};

/// The options of every reader; docs/options.md has the details. Callbacks run in the consumer's task.
struct read_options {
    // This constructor and that of table_options are user-provided, because g++ 12 miscompiles an aggregate in a
    // co_await.
    read_options() {} // NOLINT(modernize-use-equals-default)

    millrace::format format = millrace::format::automatic;
    millrace::dialect dialect = millrace::dialect::standard;
    /// The encoding "bytes" delivers lines and records without validating their text.
    std::string encoding = "utf-8";
    /// By default the delimiter is detected among comma, semicolon, tab and pipe, or taken from a `sep=` line.
    /// "whitespace" stands for any run of spaces and tabs.
    text_mark delimiter;
    char quote = '"';
    millrace::quoting quoting = millrace::quoting::automatic;
    /// The escape character, usually a backslash. The byte that follows it is plain text.
    std::optional<char> escape;
    /// A line that starts with this mark is skipped.
    text_mark comment;

    /// The number of lines to skip at the start. When this is set, even to zero, typed reads do not look for a title.
    std::optional<std::uint64_t> skip_rows;
    /// The number of records to drop at the end. Blank records do not count.
    std::size_t skip_footer = 0;
    std::uint64_t max_rows = unlimited;
    /// Reads only these records. The delimiter, names and inferred types still come from the start of the input and no
    /// column is widened, so all parts agree. Line numbers and offsets also count from the start of the input.
    std::optional<split_range> byte_range;
    /// Delivers only what comes after the block or batch that had this position.
    millrace::position resume;

    /// Zero chooses a size that suits the table and the memory budget.
    std::size_t chunk_bytes = 0;
    /// The budget for data that has been read and not yet delivered. Zero means 256 MiB, or more with many workers.
    std::size_t memory_bytes = 0;
    /// This limit can be at most 1 GiB.
    std::size_t max_record_bytes = std::size_t{16} << 20U;
    std::uint64_t max_zstd_window_bytes = std::uint64_t{128} << 20U;
    /// Zero means 1 GiB, or 1,000 times the compressed bytes that have been read if that is more.
    std::uint64_t max_inflated_bytes = 0;

    detail::plain_function<void(const progress&)> on_progress;
    /// Called with a message about anything that was skipped, renamed, widened or left as text.
    detail::plain_function<void(const std::string&)> on_notice;
};

/// What a typed read does with a bad row.
enum class on_error : std::uint8_t {
    fail,
    skip, ///< Leaves the row out, and lists it among the rejects.
    null, ///< Makes a bad value null, and lists it. A row of the wrong shape is left out.
};

/// Which formats of dates and numbers are inferred.
enum class infer : std::uint8_t {
    proven, ///< Any format that is the only candidate to fit its column. A notice gives the format.
    plain,  ///< Only ISO dates and plain numbers.
    none,   ///< A column without a given type is text.
    stated, ///< As `none` for delimited text. JSON keeps the types that it states.
};

/// What a typed read does with a column or key that is not named in `columns` or, if `columns` is empty, in the schema.
enum class unknown_columns : std::uint8_t {
    ignore,
    fail, ///< A header that has such a column is an error. A row that has such a key follows on_error.
};

struct table_options : read_options {
    table_options() {} // NOLINT(modernize-use-equals-default)

    /// Reads lines of this form, such as "{day} [{level}] {message}" or "{id:4}{name:20}", or an access log:
    /// "combined" or "common". docs/log-formats.md has the details.
    std::string pattern;
    /// The types of some or all columns, by name. The others are inferred.
    millrace::schema schema;
    /// The columns to convert, in this order. An empty list selects every column.
    std::vector<std::string> columns;
    /// The columns in which a null is a bad value. With on_error::null, its row is left out.
    std::vector<std::string> required;
    millrace::unknown_columns unknown_columns = millrace::unknown_columns::ignore;
    /// Adds a column of this name that holds the path of each row's file.
    std::string path_column;
    /// Folders named like year=2024, below the folder that the source names, become the last columns.
    bool partitions = true;
    /// The path of the JSON array that holds the rows, such as "Records" or "result.items".
    std::string rows_at;
    /// If this is unset, the first row is the header unless it fits the types of the rows below it.
    header_option header;
    /// Records to skip under the header, such as a row of units.
    std::uint64_t skip_after_header = 0;
    /// Makes a row of nulls of each empty line or row of bare separators.
    bool keep_empty_rows = false;
    /// Drops blanks around names and unquoted values.
    bool trim = true;
    /// Pads a row that has too few fields with nulls.
    bool ragged = false;

    millrace::infer infer = millrace::infer::proven;
    decimal_mark decimal;
    /// The mark between groups of digits. A space stands for no-break spaces too.
    std::string thousands;
    /// A sign or code that may stand before or after a number. Brackets or a trailing minus make it negative.
    std::string currency;
    /// Reads 5% as 0.05.
    bool percent = false;
    /// Unquoted values that are null, besides the empty one.
    std::vector<std::string> null_words;
    /// A date format, such as "%d/%m/%Y", which is used for every column that it fits.
    std::string date_format;
    /// The date formats of individual columns, by column name.
    std::map<std::string, std::string> column_formats;

    millrace::on_error on_error = millrace::on_error::fail;
    /// More rejects than this are an error.
    std::uint64_t max_errors = 1'000'000;
    std::size_t max_columns = 100'000;
    /// How deeply JSON may nest.
    std::size_t max_depth = 256;

    /// Reads by this plan, and decides nothing. A value or a column that the plan does not allow for is an error.
    std::optional<scan_plan> plan;
    /// Has read_batches and fold check the inferred types against the whole input first, as read_table does. The check
    /// costs an extra pass, and has no effect on a pipe.
    bool infer_from_all_rows = false;
    /// Lets read_batches and fold go on past a value that needs a wider column, or a new one: later batches have the
    /// wider schema. Otherwise such a value is an error, whatever on_error says.
    bool allow_schema_change = false;
    /// Lets read_batches and fold start over instead of changing the schema, if the source can be read again. They scan
    /// the rest of the input, call this function, and deliver every row again with the final types. A fold also forgets
    /// its states.
    detail::plain_function<void()> on_restart;

    /// This is not an option for users. The functions that read structs set it.
    std::shared_ptr<const detail::row_maker> row_maker;
};

} // namespace millrace
