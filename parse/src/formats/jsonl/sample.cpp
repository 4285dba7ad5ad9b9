#include "formats/jsonl/sample.hpp"

#include "formats/jsonl/records.hpp"

namespace millrace::detail {
namespace {

constexpr std::size_t brief_sample_bytes = sample_bytes / 32;

/// Returns nothing if the prefix is too short to hold a first row.
std::optional<json_sample> sample_json_prefix(const text_prefix& prefix, const json_syntax& syntax,
                                              const plan_request& request) {
    chunk piece{{prefix.whole, prefix.undecodable, prefix.failure}, text_buffer{0, prefix.text.size() + 2}};
    piece.text.append(prefix.text);
    if (!prefix.whole && prefix.text.ends_with('\r')) piece.text.append("\n"); // A look may end between CR and LF.
    json_splitter cutter{syntax, request.report, prefix.origin, true};
    const std::unique_ptr<text_block> block = cutter.scan(std::move(piece));
    cutter.stitch(*block);

    json_sample sample;
    sample.start = prefix.origin.at;
    record_cursor records{static_cast<json_block&>(*block), syntax};
    json_parser parser;

    for (record_cursor::found next{}; (next = records.next()) != record_cursor::found::nothing;) {
        if (next == record_cursor::found::blank_line) continue;
        // If max_rows is zero, rows are still sampled, to find the columns.
        const bool has_enough = sample.row_count == request.options.max_rows && sample.row_count != 0;
        const bool is_refused = !has_enough && records.parse(parser).has_value();
        if (has_enough || (is_refused && request.options.on_error == on_error::fail)) return sample;
        if (is_refused) continue;
        sample.rows.observe(parser, parser.root(), 0);
        ++sample.row_count;
        sample.row_bytes += records.raw().size();
    }
    sample.is_whole_input = prefix.whole && !block->failure;
    if (sample.row_count == 0 && !prefix.whole && !block->failure) return std::nullopt;
    return sample;
}

/// Samples a growing prefix until it has a row, or until it shows that no row is near the start.
std::optional<json_sample> sample_json_rows(std::uint64_t lines, std::size_t bytes, const json_syntax& syntax,
                                            const plan_request& request, preview& start) {
    for (;;) {
        const std::optional<text_prefix> prefix = start.look(lines, bytes);
        if (!prefix) return std::nullopt;
        if (std::optional<json_sample> sample = sample_json_prefix(*prefix, syntax, request)) return sample;
        if (prefix->text.size() > 2 * syntax.max_record_bytes) return json_sample{};
        // Up to this count, lines are requested one at a time, since the next line may be slow to arrive.
        constexpr std::uint64_t few_lines = 64;
        if (prefix->text.size() == bytes) {
            bytes *= 2;
        } else {
            lines += lines < few_lines ? 1 : lines;
        }
    }
}

} // namespace

std::optional<json_sample> take_json_sample(const json_syntax& syntax, const plan_request& request, preview& start) {
    const table_options& options = request.options;
    const auto is_given = [&](const std::string& name) { return options.schema.find(name).has_value(); };
    if (request.live && !options.schema.empty() && std::ranges::all_of(options.columns, is_given)) {
        // Rows that have arrived must not wait for a sample that the schema has made needless.
        std::optional<json_sample> first = sample_json_rows(1, sample_bytes, syntax, request, start);
        const auto has_type = [&](const std::unique_ptr<census>& key) { return is_given(key->name()); };
        if (!first || !options.columns.empty() || std::ranges::all_of(first->rows.members(), has_type)) return first;
    }
    // A stream that stays open is not asked for more rows than are wanted.
    const std::uint64_t lines =
        request.live ? std::clamp<std::uint64_t>(options.max_rows, 1, sample_lines) : sample_lines;
    // What an option's name stands for depends on all the keys of the sample.
    const bool is_brief = request.may_sample_briefly && options.columns.empty() && options.schema.empty() &&
                          options.column_formats.empty() && options.required.empty();
    std::optional<json_sample> sample =
        sample_json_rows(syntax.layout == json_layout::lines ? lines : unlimited,
                         is_brief ? brief_sample_bytes : sample_bytes, syntax, request, start);
    if (sample) sample->is_brief = is_brief && !sample->is_whole_input;
    return sample;
}

} // namespace millrace::detail
