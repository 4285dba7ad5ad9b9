#include "flow/session.hpp"

#include "formats/csv/delimiter.hpp"

#include <millrace/runtime/this_task.hpp>

namespace millrace::detail {
namespace {

// With its index and columns, a chunk of this size fits a worker's second-level cache.
constexpr std::size_t usual_chunk_bytes = std::size_t{256} << 10U;
constexpr std::size_t largest_chunk_bytes = std::size_t{64} << 20U;
constexpr std::size_t largest_record_bytes = std::size_t{1} << 30U;

// The most memory that a byte of input takes on its way: text, index entry and a column value.
constexpr std::size_t expansion = 24;

constexpr std::size_t sniffed_lines = 128;
constexpr std::size_t sniffed_bytes = std::size_t{1} << 20U;

void check_marks(const read_options& options, const reporter& report) {
    const std::array<std::pair<const char*, std::optional<char>>, 3> marks{
        {{"delimiter", options.delimiter}, {"escape", options.escape}, {"comment", options.comment}}};
    for (const auto& [name, mark] : marks) {
        if (!mark) continue;
        if (static_cast<unsigned char>(*mark) >= 0x80 || is_line_end(*mark) ||
            (*mark == '"' && options.quoting != quoting::none)) {
            throw usage_error{
                concat(report.option(name), " must be an ASCII character other than a quote or a line end")};
        }
        if (std::ranges::count(marks, mark, [](const auto& each) { return each.second; }) > 1)
            throw usage_error{"the delimiter, the escape and the comment mark must differ"};
    }
}

text_rules make_rules(const read_options& options, session::shape kind, bool trims) {
    text_rules rules{{},
                     {{}, options.messages_name_flags},
                     std::min(options.max_record_bytes, largest_record_bytes),
                     options.skip_footer};
    check_marks(options, rules.report);
    if (kind != session::shape::lines)
        rules.grammar = {options.delimiter.value_or(','), options.quoting, options.escape, {}, trims};
    rules.grammar.comment = options.comment;
    return rules;
}

std::size_t memory_budget(const read_options& options) noexcept {
    return options.memory_bytes != 0 ? options.memory_bytes : std::size_t{256} << 20U;
}

std::size_t chunk_bytes_for(const read_options& options, std::size_t wanted, std::size_t bytes_a_byte) noexcept {
    const std::size_t affordable = std::max<std::size_t>(memory_budget(options) / bytes_a_byte, 1);
    if (options.chunk_bytes != 0) return std::min({options.chunk_bytes, affordable, largest_chunk_bytes});
    return std::min(wanted, std::max(affordable / 4, std::min<std::size_t>(affordable, 4096)));
}

} // namespace

session::session(const read_options& options, shape kind, bool trims, char decimal)
    : options_{options}, shape_{kind}, decimal_{decimal},
      pipeline_{std::make_shared<pipeline>(make_rules(options, kind, trims))} {}

task<void> session::open(source from) {
    const inflate_limits limits{options_.max_zstd_window_bytes, options_.max_inflated_bytes,
                                options_.messages_name_flags};
    auto bytes = co_await open_input(std::move(from), limits);
    pipeline_->rules.report.input_name = bytes->name;
    pipeline_->text.emplace(std::move(bytes), options_.encoding, pipeline_->rules,
                            chunk_bytes_for(options_, usual_chunk_bytes, expansion));
    co_await skip_preamble();
}

task<void> session::skip_preamble() {
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    text_prefix start = co_await text().preview(1, byte_order_mark.size());
    if (start.text == byte_order_mark) text().skip(byte_order_mark.size());

    std::optional<char> named;
    if (shape_ == shape::table || (shape_ == shape::records && !options_.delimiter)) {
        start = co_await text().preview(1, 8);
        named = delimiter_from_sep_line(start.text);
        if (named) text().skip(start.text.size());
    }
    while (text().origin().at.line <= options_.skip_rows.value_or(0)) {
        start = co_await text().preview(*options_.skip_rows - (text().origin().at.line - 1), usual_chunk_bytes);
        text().skip(start.text.size());
        if (start.whole) break;
    }
    if (shape_ == shape::lines || options_.delimiter) co_return;
    if (named) {
        pipeline_->rules.grammar.delimiter = *named;
    } else {
        co_await choose_delimiter();
    }
}

task<void> session::choose_delimiter() {
    for (;;) {
        const text_prefix start = co_await text().preview(sniffed_lines, sniffed_bytes);
        // Empty lines and comments say nothing, however many there are.
        std::size_t filler = 0;
        while (filler < start.text.size() &&
               (is_line_end(start.text[filler]) || start.text[filler] == options_.comment)) {
            const std::size_t end = start.text.find_first_of("\r\n", filler);
            if (end == std::string_view::npos || end - filler > rules().max_record_bytes) break;
            filler = end + 1;
        }
        if (filler == 0 || start.whole) {
            pipeline_->rules.grammar.delimiter = find_delimiter(start, rules(), decimal_);
            co_return;
        }
        text().skip(filler);
    }
}

task<void> session::start(pipeline::stage step, std::size_t row_bytes, bool padded) {
    scheduler& owner = (co_await current_scope{}).owner();
    if (options_.byte_range) {
        co_await text().restrict_to(*options_.byte_range);
        if (options_.byte_range->end.offset != text().source().size) pipeline_->rules.footer_records = 0;
    }
    // A wide table needs enough rows in a batch to pay for each column's bookkeeping.
    const std::size_t wanted = std::clamp(row_bytes * 128, usual_chunk_bytes, 8 * usual_chunk_bytes);
    const std::size_t bytes_a_byte = expansion * (text().text_encoding().is_utf8() ? 1 : 2) + (padded ? row_bytes : 0);
    text().set_chunk_bytes(chunk_bytes_for(options_, wanted, bytes_a_byte));
    // Running further ahead than this would only push bytes out of the caches.
    const std::size_t useful = 4 * worker_count(owner) + 4;
    pipeline_->start(owner, std::move(step),
                     std::clamp<std::size_t>(memory_budget(options_) / bytes_a_byte / text().chunk_bytes(), 1, useful));
}

task<std::shared_ptr<void>> session::next() {
    auto product = co_await pipeline_->next();
    if (options_.on_progress) options_.on_progress(pipeline_->delivered());
    co_return product;
}

task<void> session::close() {
    pipeline_->stop();
    co_await pipeline_->join();
}

} // namespace millrace::detail
