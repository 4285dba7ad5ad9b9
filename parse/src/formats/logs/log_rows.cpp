#include "formats/logs/log_rows.hpp"

#include "formats/column_names.hpp"
#include "infer/observe.hpp"

#include <millrace/parse/text/strip.hpp>

namespace millrace::detail {

std::string about_too_many_keys(std::size_t most_keys, const reporter& report) {
    return concat("the lines have more than ", most_keys, " different keys, past ", report.option("max_columns"),
                  " or too many for lines this short; choose some with ", report.option("columns"));
}

log_rows::log_rows(block& lines, const log_table& table, const text_rules& rules)
    : chosen_rows{lines, table.plan, rules}, table_{table},
      cells_{lines.text, table.plan.width, lines.records().size()}, pairs_{table.keys} {
    const std::size_t count = lines.records().size();
    rows_.reserve(count);
    row_records_.reserve(count);
    for (std::uint32_t record = 0; record < count && !has_ended_; ++record) {
        cells_.open_row();
        if (!cut(record, without_joined_mark(raw(record)))) continue;
        rows_.push_back(cells_.keep_row());
        row_records_.push_back(record);
    }
    cells_.finish();
}

bool log_rows::cut(std::uint32_t record, std::string_view line) {
    if (line.empty() || (static_cast<unsigned char>(line.front()) <= ' ' && strip(line, " \t").empty())) {
        blank_rows_ += table_.keeps_empty_rows ? 0 : 1;
        return table_.keeps_empty_rows;
    }
    if (block_.may_have_faults(rules_.grammar)) {
        if (const std::optional<parse_error> fault = block_.find_fault(block_.records()[record], rules_)) {
            has_ended_ = refuse(record, *fault);
            return false;
        }
    }
    const std::optional<line_fault> fault =
        table_.pattern ? table_.pattern->cut(line, plan_.ragged, cells_) : pairs_.cut(line, cells_);
    if (fault) refuse_line(record, *fault);
    if (fault || table_.pattern) return !fault;
    if (!repeated_key_ && !pairs_.repeated_key().empty()) repeated_key_.emplace(record, pairs_.repeated_key());
    return pairs_.unknown_pairs().empty() || take_other_keys(record);
}

bool log_rows::take_other_keys(std::uint32_t record) {
    if (table_.others == log_table::other_keys::are_passed_over) return true;
    if (table_.others == log_table::other_keys::are_refused) {
        const std::string_view key = pairs_.unknown_pairs().front().key;
        has_ended_ = refuse(record, rules_.report.error(fault_kind::header, place_at(key.data()),
                                                        about_unknown("key", key, rules_.report)));
        return plan_.policy == on_error::null;
    }
    std::string scratch;
    for (const logfmt_pair& pair : pairs_.unknown_pairs()) {
        if (!new_key_names_.insert(pair.key).second) continue;
        const place where = place_at(pair.key.data());
        if (table_.keys.size() + new_key_names_.size() > table_.most_keys) {
            block_.fail_at(record, rules_.report.error(fault_kind::limit, where,
                                                       about_too_many_keys(table_.most_keys, rules_.report)));
            std::erase_if(new_keys_, [this](const finding& each) { return each.row == rows_.size(); });
            has_ended_ = true;
            return false;
        }
        // The key's later values are observed when the block is decoded again, with a column for it.
        constexpr std::size_t most_shown_bytes = 256;
        column_shape shown{.name = std::string{pair.key}};
        const std::string_view text = pair.text(scratch);
        const cell_text cell{text, pair.written.starts_with('"')};
        if (const cell_text value = as_value(cell, table_.cell_grammar, plan_.syntax); !value.null)
            observe(shown.seen, value.text, plan_.terms_of(shown));
        shown.own = shown.seen;
        new_keys_.push_back(
            {rows_.size(), std::move(shown), where, std::string{text.substr(0, most_shown_bytes)}, true});
    }
    return true;
}

void log_rows::refuse_line(std::uint32_t record, const line_fault& fault) {
    const reporter& report = rules_.report;
    const std::string advice =
        plan_.policy == on_error::fail ? "; to go on without such lines, " + report.set("on_error", "skip") : "";
    has_ended_ = refuse(record, report.error(fault.kind, place_at(fault.at), fault.what + advice));
}

place log_rows::place_at(const char* byte) noexcept {
    return block_.locate(static_cast<std::uint32_t>(byte - block_.text.base()));
}

place log_rows::place_of(std::size_t row, std::size_t field) noexcept {
    const std::uint32_t line_end = block_.text.ends()[block_.records()[row_records_[row]].first];
    // The pairs of logfmt may come in any order, so they have no numbers.
    const std::size_t number = table_.pattern ? line_cells::cell_of(static_cast<std::uint32_t>(field)) + 1 : 0;
    return block_.locate(cells_.source_of(rows_[row] + field).value_or(line_end), number);
}

void log_rows::add_notes(decoded_block& out, column_arena& arena) {
    if (table_.tells_absent_keys) mark_present_keys(*out.batch, arena);
    if (!repeated_key_) return;
    const auto [record, key] = *repeated_key_;
    out.remarks.push_back(
        {rows_before(record), "repeated key",
         rules_.report.at(place_at(key.data()),
                          concat("the key ", in_quotes(key),
                                 " is repeated in its line; here and from here on, the last value is kept"))});
}

void log_rows::mark_present_keys(batch_data& batch, column_arena& arena) const {
    const std::size_t words = rows_.size() / 64 + 1;
    const std::shared_ptr<char> memory = arena.allocate(plan_.columns.size() * words * sizeof(std::uint64_t));
    batch.keep(memory);
    for (std::size_t column = 0; column < plan_.columns.size(); ++column) {
        if (batch.columns[column].null_count() == 0) continue;
        std::uint64_t* const present = reinterpret_cast<std::uint64_t*>(memory.get()) + column * words;
        std::fill_n(present, words, 0);
        for (std::size_t row = 0; row < rows_.size(); ++row) {
            if (cells_.source_of(rows_[row] + plan_.columns[column].field))
                present[row / 64] |= std::uint64_t{1} << (row % 64);
        }
        column_access::layout(batch.columns[column]).present = present;
    }
}

} // namespace millrace::detail
