#include "formats/csv/converter.hpp"

#include "formats/csv/advice.hpp"
#include "formats/csv/column_writer.hpp"

#include <algorithm>

namespace millrace::detail {
namespace {

class converter {
public:
    converter(block& records, const table_plan& plan, const text_rules& rules) noexcept
        : block_{records}, plan_{plan}, rules_{rules} {}

    decoded_block run(column_arena& arena) {
        choose_rows();
        pad_short_rows();
        std::vector<column_writer::misfit> misfits;
        out_.batch = column_writer{plan_, rules_.grammar, block_.text, rows_}.write(arena, misfits);
        if (judge(misfits)) {
            // Leaving rows out of finished columns would cost more than writing a dirty block twice.
            out_.batch.reset();
            out_.batch = column_writer{plan_, rules_.grammar, block_.text, rows_}.write(arena, misfits);
        }
        out_.batch->set_rows(rows_.size());
        list_rejects();
        out_.blank_rows += block_.empty_lines();
        return std::move(out_);
    }

private:
    struct fault {
        std::uint32_t record;
        parse_error error;
    };

    /// Whether the fault ends the read.
    bool refuse(std::uint32_t record, const parse_error& error) {
        if (plan_.policy == on_error::fail) {
            block_.fail_at(record, error);
        } else {
            faults_.push_back({record, error});
        }
        return plan_.policy == on_error::fail;
    }

    [[nodiscard]] bool has_right_width(record_span record) {
        if (record.count < plan_.width) return plan_.ragged;
        for (std::size_t extra = plan_.width; extra < record.count; ++extra) {
            if (!read_cell(block_.raw(record.first + extra), rules_.grammar, plan_.syntax, scratch_).text.empty())
                return false;
        }
        return true;
    }

    std::optional<parse_error> find_shape_fault(record_span record, bool check_quotes) {
        if (auto found = check_quotes ? block_.find_quote_fault(record, rules_) : std::nullopt) return found;
        if (has_right_width(record)) return std::nullopt;
        return bad_field_count(plan_, record.count, block_.raw(record.first, record.count),
                               block_.locate(block_.field_begin(record.first)), rules_.report);
    }

    void choose_rows() {
        const std::span<const record_span> records = block_.records();
        const bool check_quotes = block_.may_have_quote_faults(rules_.grammar);
        const dialect grammar = rules_.grammar;
        const std::size_t width = plan_.width;
        rows_.resize(records.size());
        row_records_.resize(records.size());
        std::size_t count = 0;
        for (std::uint32_t index = 0; index < records.size(); ++index) {
            const record_span record = records[index];
            const char first = block_.text.base()[block_.field_begin(record.first)];
            if (record.count != width || check_quotes || static_cast<unsigned char>(first) <= ' ' ||
                first == grammar.delimiter) [[unlikely]] {
                if (is_blank_record(block_.raw(record.first, record.count), grammar)) {
                    ++out_.blank_rows;
                    continue;
                }
                if (const auto error = find_shape_fault(record, check_quotes)) {
                    if (refuse(index, *error)) break;
                    continue;
                }
                short_rows_ += record.count < width ? 1 : 0;
            }
            rows_[count] = record.first;
            row_records_[count++] = index;
        }
        keep_rows(count);
    }

    void keep_rows(std::size_t count) {
        rows_.resize(count);
        row_records_.resize(count);
    }

    // A short row gets a copy of its index entries, followed by made-up ones for empty cells.
    void pad_short_rows() {
        if (short_rows_ == 0) return;
        block_.text.room(plan_.width);
        std::uint32_t* next = block_.text.spare_entries(short_rows_ * (plan_.width + 1));
        const std::uint32_t* const ends = block_.text.ends().data();
        for (std::size_t row = 0; row < rows_.size(); ++row) {
            const record_span record = block_.records()[row_records_[row]];
            if (record.count >= plan_.width) continue;
            rows_[row] = static_cast<std::uint32_t>(next + 1 - ends);
            next = std::copy_n(ends + record.first - 1, record.count + 1, next);
            for (std::size_t field = record.count; field < plan_.width; ++field, ++next) *next = next[-1] + 1;
        }
    }

    /// Turns misfits into widenings and faults. Says whether rows were left out from among the others.
    bool judge(std::vector<column_writer::misfit>& misfits) {
        if (misfits.empty()) return false;
        // Columns find them out of order.
        std::ranges::sort(misfits, {}, [&](const column_writer::misfit& each) {
            return std::pair{each.row, plan_.columns[each.column].field};
        });
        std::vector<std::optional<type_id>> widened(plan_.columns.size());
        std::vector<std::size_t> skipped;
        for (const auto [row, column] : misfits) {
            const column_plan& rule = plan_.columns[column];
            if ((!skipped.empty() && skipped.back() == row) || (widened[column] == type_id::string && !rule.required))
                continue;
            const std::size_t entry = rows_[row] + rule.field;
            cell_text cell = read_cell(block_.raw(entry), rules_.grammar, plan_.syntax, scratch_);
            if (rule.type.id != type_id::string)
                cell = as_value(cell, rules_.grammar, plan_.syntax, rule.quoted_empty_is_null);
            const std::string_view text = cell.text;
            const place where = block_.locate(block_.field_begin(entry), rule.field + 1);
            if (rule.inferred && plan_.widens && !cell.null) {
                column_shape needed{(*plan_.described)[column].name, rule, true, {}};
                needed.rule.type = widen_for(text, rule, plan_.syntax);
                if (std::exchange(widened[column], needed.rule.type.id) != needed.rule.type.id)
                    out_.widenings.push_back({row - skipped.size(), std::move(needed), where, std::string{text}});
            } else if (refuse(row_records_[row], bad_value(plan_, column, cell, where, rules_.report))) {
                keep_rows(row);
                break;
            } else if (plan_.policy == on_error::skip || rule.required) {
                skipped.push_back(row);
            }
        }
        leave_out(skipped);
        return !skipped.empty();
    }

    void leave_out(std::span<const std::size_t> skipped) {
        std::size_t count = 0;
        for (std::size_t row = 0; row < rows_.size(); ++row) {
            if (!skipped.empty() && skipped.front() == row) {
                skipped = skipped.subspan(1);
                continue;
            }
            rows_[count] = rows_[row];
            row_records_[count++] = row_records_[row];
        }
        keep_rows(count);
    }

    void list_rejects() {
        std::ranges::sort(faults_, {}, [](const fault& each) { return each.error.offset(); });
        for (const fault& each : faults_) {
            const record_span record = block_.records()[each.record];
            out_.batch->rejects.emplace_back(each.error, block_.raw(record.first, record.count));
            out_.reject_rows.push_back(
                static_cast<std::size_t>(std::ranges::lower_bound(row_records_, each.record) - row_records_.begin()));
        }
    }

    block& block_;
    const table_plan& plan_;
    const text_rules& rules_;
    std::vector<std::uint32_t> rows_;        ///< The index entry of each row's first field.
    std::vector<std::uint32_t> row_records_; ///< The record that each row came from.
    std::size_t short_rows_ = 0;
    std::vector<fault> faults_;
    std::string scratch_;
    decoded_block out_;
};

} // namespace

bool is_blank_record(std::string_view raw, const dialect& grammar) noexcept {
    return std::ranges::all_of(
        raw, [&](char byte) { return byte == grammar.delimiter || (grammar.trims && grammar.is_blank(byte)); });
}

decoded_block convert(block& records, const table_plan& plan, const text_rules& rules, column_arena& arena) {
    return converter{records, plan, rules}.run(arena);
}

} // namespace millrace::detail
