#include "formats/csv/convert/converter.hpp"

#include "formats/csv/convert/advice.hpp"
#include "formats/csv/convert/block_evidence.hpp"

#include <algorithm>

namespace millrace::detail {
namespace {

class converter {
public:
    explicit converter(chosen_rows& chosen) noexcept
        : chosen_{chosen}, plan_{chosen.plan()}, grammar_{chosen.cell_grammar()} {}

    decoded_block run(column_arena& arena) {
        std::vector<column_writer::misfit> misfits;
        out_.batch = column_writer{plan_, grammar_, chosen_.cells(), chosen_.rows()}.write(arena, misfits);
        out_.batch->set_rows(chosen_.rows().size());
        for (auto& [field, found] :
             find_evidence(plan_, grammar_, chosen_.cells(), chosen_.rows(), *out_.batch, misfits)) {
            found.where = chosen_.place_of(found.row, field);
            out_.findings.push_back(std::move(found));
        }
        for (finding& each : chosen_.take_findings())
            out_.findings.insert(std::ranges::upper_bound(out_.findings, each.row, {}, &finding::row), std::move(each));
        if (judge(misfits)) {
            // Leaving rows out of finished columns would cost more than writing a dirty block twice.
            out_.batch.reset();
            out_.batch = column_writer{plan_, grammar_, chosen_.cells(), chosen_.rows()}.write(arena, misfits);
        }
        if (out_.batch->rows != chosen_.rows().size()) out_.batch->set_rows(chosen_.rows().size());
        chosen_.add_rejects(out_);
        chosen_.add_notes(out_, arena);
        return std::move(out_);
    }

private:
    /// Turns misfits into faults. Returns whether rows were left out between rows that stay.
    bool judge(std::vector<column_writer::misfit>& misfits) {
        if (misfits.empty()) return false;
        // The misfits were found column by column, so they are not in row order.
        std::ranges::sort(misfits, {}, [&](const column_writer::misfit& each) {
            return std::pair{each.row, plan_.columns[each.column].field};
        });
        std::vector<std::size_t> skipped;
        for (const auto [row, column] : misfits) {
            const column_plan& rule = plan_.columns[column];
            if (!skipped.empty() && skipped.back() == row) continue;
            const std::size_t entry = chosen_.rows()[row] + rule.field;
            cell_text cell = read_cell(chosen_.cells().between(entry, entry), grammar_, plan_.syntax, scratch_);
            if (!holds_strings(rule.type.id)) cell = as_value(cell, grammar_, plan_.syntax);
            const place where = chosen_.place_of(row, rule.field);
            if (chosen_.refuse_value(row, bad_value(plan_, column, cell, where, chosen_.report()))) {
                std::erase_if(out_.findings, [last = row](const finding& each) { return each.row >= last; });
                break;
            }
            if (plan_.policy == on_error::skip || rule.required) skipped.push_back(row);
        }
        for (finding& each : out_.findings)
            each.row -= static_cast<std::size_t>(std::ranges::lower_bound(skipped, each.row) - skipped.begin());
        chosen_.leave_out(skipped);
        return !skipped.empty();
    }

    chosen_rows& chosen_;
    const table_plan& plan_;
    const csv_grammar& grammar_;
    std::string scratch_;
    decoded_block out_;
};

} // namespace

decoded_block convert_rows(std::shared_ptr<chosen_rows> chosen, column_arena& arena) {
    decoded_block made = converter{*chosen}.run(arena);
    made.reject_value = std::bind_front(&chosen_rows::reject_value, std::move(chosen));
    return made;
}

decoded_block convert(block& records, const table_plan& plan, const row_rules& shape, const text_rules& rules,
                      column_arena& arena) {
    if (!rules.grammar.is_simple()) records.copy_fields(rules);
    return convert_rows(std::make_shared<row_chooser>(records, plan, shape, rules), arena);
}

} // namespace millrace::detail
