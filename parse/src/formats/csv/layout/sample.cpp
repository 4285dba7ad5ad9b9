#include "formats/csv/layout/sample.hpp"

#include "formats/csv/layout/footer.hpp"
#include "text/affixes.hpp"

namespace millrace::detail {

split_prefix::split_prefix(const text_prefix& prefix, const text_rules& rules) {
    scanned_chunk piece{
        {prefix.whole, prefix.undecodable, prefix.failure}, indexed_text{0, prefix.text.size()}, prefix.text.size()};
    piece.text.append(prefix.text);
    piece.text.drop_front(piece.head_bytes);
    stitcher stitching{rules, prefix.origin};
    records = stitching.stitch(std::move(piece));
    whole = prefix.whole || (stitching.ended() && !records.failure);
    records.verify(rules);
}

sample::sample(const text_prefix& prefix, const text_rules& rules, value_syntax syntax)
    : rules_{rules}, syntax_{std::move(syntax)} {
    split_prefix split{prefix, rules_};
    block_ = std::move(split.records);
    whole_ = split.whole;
    if (!rules_.grammar.is_simple()) block_.copy_fields(rules_);
    rows_.reserve(block_.records().size());
    for (const record_span record : block_.records()) {
        const std::string_view text = block_.raw(record.first, record.count);
        if (!rules_.grammar.is_blank_record(text) && !rules_.table.is_note(text, record.count) &&
            !rules_.table.repeats_header(text))
            rows_.push_back(record);
    }
}

cell_text sample::cell(std::size_t row, std::size_t field) {
    return read_cell(field < width(row) ? block_.cell(rows_[row].first + field) : "", rules_.grammar, syntax_,
                     scratch_);
}

std::vector<std::string> sample::cells(std::size_t row) {
    std::vector<std::string> texts;
    texts.reserve(width(row));
    for (std::size_t field = 0; field < width(row); ++field)
        texts.emplace_back(grammar().trims ? without_blanks(cell(row, field).text) : cell(row, field).text);
    return texts;
}

std::size_t sample::reach(std::size_t row, std::size_t most) {
    std::size_t fields = std::min(width(row), most);
    while (fields != 0 && !is_filled(row, fields - 1)) --fields;
    return fields;
}

std::size_t sample::footer(const table_outline& table) const {
    return whole_ && !failure() ? find_footer(block_.text, block_.text.ends().size(), grammar(), table).records : 0;
}

bool sample::follows_gap(std::size_t row) const noexcept {
    if (row == 0 || rows_[row].first == rows_[row - 1].first + rows_[row - 1].count) return false;
    return count_lines({raw(row - 1).data() + raw(row - 1).size(), raw(row).data()}) > 1;
}

std::optional<parse_error> sample::fault(std::size_t row) {
    return block_.may_have_faults(rules_.grammar) ? block_.find_fault(rows_[row], rules_) : std::nullopt;
}

std::optional<detail::cells> sample::tile(std::span<const std::size_t> rows, std::uint32_t field,
                                          std::span<std::uint32_t, tile_rows> entries) const noexcept {
    for (std::size_t at = 0; at < rows.size(); ++at) {
        if (field >= width(rows[at])) return std::nullopt;
        entries[at] = rows_[rows[at]].first;
    }
    return cells_of(block_.cells(), grammar(), field, entries.first(rows.size()));
}

} // namespace millrace::detail
