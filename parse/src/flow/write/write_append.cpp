#include "flow/write/write_append.hpp"

#include <millrace/parse/read/read_table.hpp>
#include <millrace/parse/read/read_text.hpp>

namespace millrace::detail {
namespace {

constexpr std::uint64_t rows_checked_before_append = 10'000;

/// Returns whether a type has several text formats. Integers, bools and strings read the same beside any other rows.
bool has_formats(type_id type) noexcept {
    return type == type_id::float32 || type == type_id::float64 || type == type_id::decimal || type == type_id::date ||
           type == type_id::time || type == type_id::timestamp;
}

/// Returns the types of a file's first rows. With `decimal`, only the formats that a writer with that mark prints are
/// recognized; otherwise any format that the rows prove is.
task<schema> existing_types(const existing_text& old, table_options options, std::optional<char> decimal,
                            const reporter& report) {
    if (decimal) {
        options.infer = infer::plain;
        options.decimal = *decimal;
    }
    const table first_rows = co_await read_table(old.bytes, options);
    for (const batch& rows : first_rows.batches()) {
        const auto bad = std::ranges::find(rows.rejects(), fault_kind::encoding, &reject::kind);
        if (bad == rows.rejects().end()) continue;
        throw parse_error{concat(report.input_name, ": cannot append: line ", bad->line, " is not in UTF-8"), bad->kind,
                          bad->line, bad->field, bad->offset};
    }
    co_return first_rows.schema();
}

/// Returns the first of the new `columns` whose old values have a type that they would lose if they were read as
/// `written`.
std::optional<std::size_t> first_in_other_format(const schema& columns, const schema& found, const schema& written) {
    for (std::size_t index = 0; index < std::min({columns.size(), found.size(), written.size()}); ++index) {
        const type_id type = found[index].type.id;
        if (has_formats(columns[index].type.id) && type != type_id::string && type != type_id::boolean &&
            type != written[index].type.id)
            return index;
    }
    return std::nullopt;
}

} // namespace

task<std::string> existing_line_end(const existing_text& old, bool may_be_cr) {
    const read_options defaults;
    const inflate_limits limits{defaults.max_zstd_window_bytes, defaults.max_inflated_bytes};
    const std::unique_ptr<input> text = co_await open_input(old.bytes, limits);
    std::string step(std::size_t{1} << 16U, '\0');
    bool has_text = false;
    bool follows_cr = false;
    for (std::uint64_t done = 0; done != text->size;) {
        const std::size_t wanted = std::min<std::uint64_t>(step.size(), text->size.value_or(unlimited) - done);
        const std::size_t count = co_await text->read(done, std::as_writable_bytes(std::span{step}).first(wanted));
        if (count == 0) break;
        for (const char byte : std::string_view{step}.substr(0, count)) {
            if (has_text && byte == '\n') co_return follows_cr ? "\r\n" : "\n";
            if (has_text && may_be_cr && follows_cr && byte != '\r') co_return "\r";
            has_text = has_text || (byte != ' ' && byte != '\r' && byte != '\n');
            follows_cr = byte == '\r';
        }
        done += count;
    }
    co_return "\n";
}

task<bool> check_existing_rows(const existing_text& old, const encoder& rows, const reporter& report) {
    read_options options = rows.first_record_options();
    if (old.last_byte == '\n') options.max_rows = 1; // Only a file that was cut short is worth reading to its end.
    async_generator<record_block> blocks = read_records(old.bytes, std::move(options));
    std::vector<std::string> first;
    try {
        while (const std::optional<record_block> block = co_await blocks.next()) {
            if (!first.empty() || block->empty()) continue;
            for (const slice field : (*block)[0]) first.emplace_back(field);
        }
    } catch (const parse_error& fault) {
        // The fault's own advice would name a read option, which cannot be set for this file.
        throw parse_error{concat(report.input_name, ": cannot append: line ", fault.line(),
                                 " is cut short, or is not in UTF-8 and the format that is being written"),
                          fault.kind(), fault.line(), fault.field(), fault.offset()};
    }
    if (first.empty()) co_return false;
    if (const std::string objection = rows.objection_to(first); !objection.empty())
        throw parse_error{concat(report.input_name, ": cannot append: ", objection), fault_kind::header, 1, 0, 0};
    co_return true;
}

task<char> existing_decimal_mark(const existing_text& old, const encoder& rows, const schema& columns,
                                 const write_options& options, bool may_choose, const reporter& report) {
    table_options reading;
    static_cast<read_options&>(reading) = rows.first_record_options();
    reading.header = options.header;
    reading.skip_rows = 0;
    reading.max_rows = rows_checked_before_append;
    reading.on_error = on_error::skip;
    if (!options.null_word.empty()) reading.null_words = {options.null_word};

    const schema proven = co_await existing_types(old, reading, std::nullopt, report);
    if (std::ranges::none_of(columns, [](const field& each) { return has_formats(each.type.id); }))
        co_return options.decimal;
    const char other_mark = options.decimal == '.' ? ',' : '.';
    const schema as_given = co_await existing_types(old, reading, options.decimal, report);
    const schema by_other_mark = co_await existing_types(old, reading, other_mark, report);

    // In tab-separated text, 2,5 does not prove a decimal comma. But in a column that gets floats, it is a number.
    std::optional<std::size_t> misfit = first_in_other_format(columns, proven, as_given);
    if (!misfit) misfit = first_in_other_format(columns, by_other_mark, as_given);
    if (!misfit) co_return options.decimal;
    const bool suits_other_mark = !first_in_other_format(columns, proven, by_other_mark);
    if (may_choose && suits_other_mark && other_mark == ',') co_return other_mark;
    throw parse_error{concat(report.input_name, ": cannot append: column ", in_quotes(columns[*misfit].name),
                             " has another format in the file than the new values would have; ",
                             suits_other_mark ? report.set("decimal", reporter::literal({&other_mark, 1}))
                                              : "convert the file first"),
                      fault_kind::value, 0, *misfit + 1, 0};
}

} // namespace millrace::detail
