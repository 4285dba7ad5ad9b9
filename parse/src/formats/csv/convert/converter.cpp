#include "formats/csv/convert/converter.hpp"

#include "formats/csv/convert/advice.hpp"
#include "formats/csv/convert/column_writer.hpp"
#include "values/readings.hpp"

#include <algorithm>

namespace millrace::detail {
namespace {

class converter {
public:
    converter(block& records, const table_plan& plan, const row_rules& shape, const text_rules& rules)
        : block_{records}, plan_{plan}, rules_{rules}, chosen_{records, plan, shape, rules} {}

    decoded_block run(column_arena& arena) {
        std::vector<column_writer::misfit> misfits;
        out_.batch = column_writer{plan_, rules_.grammar, block_.cells(), chosen_.rows()}.write(arena, misfits);
        if (judge(misfits)) {
            // Leaving rows out of finished columns would cost more than writing a dirty block twice.
            out_.batch.reset();
            out_.batch = column_writer{plan_, rules_.grammar, block_.cells(), chosen_.rows()}.write(arena, misfits);
        }
        out_.batch->set_rows(chosen_.rows().size());
        chosen_.report_to(out_);
        return std::move(out_);
    }

private:
    [[nodiscard]] bool may_have_other_spelling(std::string_view text, const value_rule& rule) const {
        if (!plan_.widens || !plan_.syntax.proves) return false;
        if (rule.inferred && widen_type_for(text, rule, plan_.syntax).type.id != type_id::string) return false;
        return !readings_of(text, plan_.syntax).empty();
    }

    /// Turns misfits into widenings and faults. Says whether rows were left out from among the others.
    bool judge(std::vector<column_writer::misfit>& misfits) {
        if (misfits.empty()) return false;
        // Columns find them out of order.
        std::ranges::sort(misfits, {}, [&](const column_writer::misfit& each) {
            return std::pair{each.row, plan_.columns[each.column].field};
        });
        std::vector<std::optional<value_rule>> widened(plan_.columns.size());
        std::vector<bool> doubted(plan_.columns.size());
        std::vector<std::size_t> skipped;
        for (const auto [row, column] : misfits) {
            const column_plan& rule = plan_.columns[column];
            const bool is_text_now = widened[column] && widened[column]->type.id == type_id::string;
            if ((!skipped.empty() && skipped.back() == row) || (is_text_now && !rule.required)) continue;
            cell_text cell =
                read_cell(block_.cell(chosen_.rows()[row] + rule.field), rules_.grammar, plan_.syntax, scratch_);
            if (!holds_strings(rule.type.id))
                cell = as_value(cell, rules_.grammar, plan_.syntax, rule.quoted_empty_is_null);
            const std::string_view text = cell.text;
            const place where = chosen_.place_of(row, rule.field);
            if (!doubted[column] && may_have_other_spelling(text, rule)) {
                doubted[column] = true;
                out_.widenings.push_back({row - skipped.size(), {}, where, {}, true});
            }
            if (rule.inferred && plan_.widens && !cell.null) {
                column_shape needed{(*plan_.described)[column].name, widen_for(text, rule, plan_.syntax), true, {}};
                if (goes_against_options(needed.rule, plan_.syntax)) needed.rule = {type_id::string, true};
                if (!plan_.shares_marks) needed.rule.marks.reset();
                if (std::exchange(widened[column], needed.rule) != needed.rule)
                    out_.widenings.push_back({row - skipped.size(), std::move(needed), where, std::string{text}});
            } else if (chosen_.refuse_value(row, bad_value(plan_, column, cell, where, rules_.report))) {
                break;
            } else if (plan_.policy == on_error::skip || rule.required) {
                skipped.push_back(row);
            }
        }
        chosen_.leave_out(skipped);
        return !skipped.empty();
    }

    block& block_;
    const table_plan& plan_;
    const text_rules& rules_;
    row_chooser chosen_;
    std::string scratch_;
    decoded_block out_;
};

} // namespace

decoded_block convert(block& records, const table_plan& plan, const row_rules& shape, const text_rules& rules,
                      column_arena& arena) {
    if (!rules.grammar.is_simple()) records.copy_fields(rules);
    return converter{records, plan, shape, rules}.run(arena);
}

} // namespace millrace::detail
