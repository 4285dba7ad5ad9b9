#include "flow/write/write_append.hpp"

#include <millrace/parse/read/read_text.hpp>

namespace millrace::detail {

task<std::string> existing_line_end(const output& to, bool may_be_cr) {
    const read_options defaults;
    const inflate_limits limits{defaults.max_zstd_window_bytes, defaults.max_inflated_bytes};
    const source existing{to.existing};
    const std::unique_ptr<input> text = co_await open_input(existing, limits);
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

task<bool> check_existing_rows(const output& to, const encoder& rows, const reporter& report) {
    read_options options = rows.first_record_options();
    if (to.last_byte == '\n') options.max_rows = 1; // Only a file that was cut short is worth reading to its end.
    async_generator<record_block> blocks = read_records(to.existing, std::move(options));
    std::vector<std::string> first;
    try {
        while (const std::optional<record_block> block = co_await blocks.next()) {
            if (!first.empty() || block->empty()) continue;
            for (const slice field : (*block)[0]) first.emplace_back(field);
        }
    } catch (const parse_error& fault) { // Its remedy would be an option of reading, which does not reach this file.
        throw parse_error{concat(report.input_name, ": cannot append: line ", fault.line(),
                                 " is cut short, or is not in UTF-8 and the format that is being written"),
                          fault.kind(), fault.line(), fault.field(), fault.offset()};
    }
    if (first.empty()) co_return false;
    if (const std::string objection = rows.objection_to(first); !objection.empty())
        throw parse_error{concat(report.input_name, ": cannot append: ", objection), fault_kind::header, 1, 0, 0};
    co_return true;
}

} // namespace millrace::detail
