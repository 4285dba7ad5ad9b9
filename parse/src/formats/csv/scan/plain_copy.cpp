#include "formats/csv/scan/plain_copy.hpp"

#include "formats/csv/scan/field.hpp"

#include <millrace/parse/text/strip.hpp>

namespace millrace::detail {
namespace {

bool can_stay_bare(const csv_grammar& grammar, std::string_view field) noexcept {
    if (field.empty()) return grammar.dump == dump_kind::none;
    return field.front() != '"' &&
           std::ranges::none_of(field, [&](char byte) { return byte == grammar.escape || grammar.is_quote(byte); });
}

/// The scalar reference for copying a field. Returns the number of bytes written.
std::size_t copy_one_field(copy_job& job, std::string_view field, char* out, bool& has_faults) noexcept {
    const csv_grammar& grammar = job.grammar;
    if (is_null_of_dump(grammar, field)) return 0;
    if (can_stay_bare(grammar, field)) return field.copy(out, field.size());

    const field_text read = read_field(grammar, field, out + 1);
    has_faults = has_faults || read.fault != quote_fault::none || read.has_made_bytes;
    // An escape turns a null word into text, but the null word may itself contain an escape.
    const std::string_view written = strip(field, grammar.trims ? " \t" : "");
    if (!read.quoted && std::ranges::find(job.null_words, written) != job.null_words.end()) return 0;
    job.wrote_quotes = true;
    out[0] = out[read.size + 1] = '"';
    return read.size + 2;
}

} // namespace

plain_copy::plain_copy(const indexed_text& text, const csv_grammar& grammar, std::span<const std::string> null_words) {
    const std::size_t count = text.ends().size();
    cells = indexed_text{0, 0};
    cells.room(text.size() + 2 * count);
    copy_job job{
        grammar, null_words, 0, text.base(), text.ends().data(), count, cells.base(), cells.spare_entries(count)};
    for (const std::string& word : null_words)
        job.null_word_sizes |= std::uint64_t{1} << std::min<std::size_t>(word.size(), 63);

    copy_kernel& kernel = active_copy_kernel();
    for (std::size_t entry = 0; (entry = kernel(job, entry)) < count; ++entry) {
        const std::string_view slot{job.text + (job.ends + entry)[-1] + 1, job.text + job.ends[entry]};
        const std::string_view field = grammar.field_in(slot, is_line_end(job.text[job.ends[entry]]));
        const std::uint32_t begin = (job.out_ends + entry)[-1] + 1;
        job.out_ends[entry] =
            begin + static_cast<std::uint32_t>(copy_one_field(job, field, job.out + begin, has_faults));
        job.out[job.out_ends[entry]] = '\n';
    }
    cells.commit_entries(count, job.wrote_quotes ? seen::quotes : 0);
}

} // namespace millrace::detail
