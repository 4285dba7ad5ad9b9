#include "formats/csv/convert/block_evidence.hpp"

#include "infer/observe.hpp"
#include "infer/observe_column.hpp"
#include "infer/policy.hpp"

#include <bit>

namespace millrace::detail {
namespace {

using misfit_span = std::span<const column_writer::misfit>;

/// One column of a block.
class block_column final : public column_cells {
public:
    block_column(const table_plan& plan, const column_plan& column, const csv_grammar& grammar, const cells& all)
        : plan_{plan}, column_{column}, shape_{*column.shape}, grammar_{grammar}, all_{all},
          terms_{plan.terms_of(shape_)} {}

    [[nodiscard]] std::size_t size() const noexcept override { return all_.count; }

    std::optional<std::string_view> value(std::size_t row) override {
        const cell_text raw = read_cell(all_.written(row), grammar_, plan_.syntax, scratch_);
        const cell_text read = as_value(raw, grammar_, plan_.syntax);
        return read.null ? std::nullopt : std::optional{read.text};
    }

    std::optional<cells> tile(std::size_t first, std::size_t count) override {
        cells part = all_;
        part.rows += first;
        part.count = count;
        return part;
    }

    /// Adds the column's findings to `findings`, and the misfits that are bad values to `bad`.
    void observe(misfit_span misfits, std::vector<column_finding>& findings, std::vector<column_writer::misfit>& bad) {
        const auto may_be_evidence = [&](const column_writer::misfit& each) {
            return agrees_with(shape_.own, each.row);
        };
        const bool needs_all = std::ranges::any_of(misfits, may_be_evidence);
        const std::size_t first = findings.size();
        const auto add = [&](std::size_t row, const evidence& facts) {
            findings.push_back({column_.field,
                                {.row = row,
                                 .shown = {.name = shape_.name, .seen = facts, .own = facts},
                                 .text = std::string{value(row).value_or("").substr(0, 256)}}});
        };
        evidence facts = shape_.own;
        if (needs_all && shape_.given && !facts.has(evidence::value)) {
            facts = observe_sample(*this, terms_); // The input was not sampled, so this block is the sample.
            add(std::ranges::find_if(misfits, may_be_evidence)->row, facts);
        } else if (needs_all || shape_.watch != watch::none) {
            facts = observe_block(*this, shape_, terms_, needs_all ? size() : 0, add);
        }

        const bool may_fit_later =
            !shape_.given || facts != shape_.own || (plan_.mode.may_wait && is_undecided(facts, terms_));
        std::optional<std::size_t> unread;
        for (const column_writer::misfit& each : misfits) {
            if (!needs_all || !may_fit_later || !agrees_with(facts, each.row)) {
                bad.push_back(each);
            } else if (!unread) {
                unread = each.row;
            }
        }
        if (!unread) return;
        const auto is_there = [&](const column_finding& each) { return each.found.row == *unread; };
        if (std::ranges::none_of(std::span{findings}.subspan(first), is_there)) add(*unread, shape_.own);
        std::ranges::find_if(std::span{findings}.subspan(first), is_there)->found.is_misfit = true;
    }

private:
    /// Whether a cell that the column's rule could not parse is evidence, rather than a bad value. In an inferred
    /// column, anything but a null is evidence.
    bool agrees_with(const evidence& facts, std::size_t row) {
        const std::optional<std::string_view> text = value(row);
        if (!text || plan_.syntax.means_no_value(*text, shape_.given.has_value())) return false;
        if (!shape_.given) return true;
        if (plan_.mode.is_pinned || is_final(facts, terms_)) return false;
        const evidence both = merge(facts, evidence_of(*text, facts, terms_));
        return both.has_candidates() && std::popcount(both.currencies) <= 1;
    }

    const table_plan& plan_;
    const column_plan& column_;
    const column_shape& shape_;
    const csv_grammar& grammar_;
    cells all_;
    column_terms terms_;
    std::string scratch_;
};

} // namespace

std::vector<column_finding> find_evidence(const table_plan& plan, const csv_grammar& grammar, const indexed_text& text,
                                          std::span<const std::uint32_t> rows, const batch_data& batch,
                                          std::vector<column_writer::misfit>& misfits) {
    std::vector<column_finding> findings;
    std::vector<column_writer::misfit> bad;
    std::ranges::sort(misfits, {}, [](const column_writer::misfit& each) { return std::pair{each.column, each.row}; });
    auto next = misfits.begin();
    for (std::size_t index = 0; index < plan.columns.size(); ++index) {
        const column_plan& column = plan.columns[index];
        const auto first = next;
        while (next != misfits.end() && next->column == index) ++next;
        if (first == next && (column.shape->watch == watch::none || batch.columns[index].null_count() == rows.size()))
            continue;
        const cells all = cells_of(text, grammar, column.field, rows);
        block_column{plan, column, grammar, all}.observe({first, next}, findings, bad);
    }
    misfits = std::move(bad);
    std::ranges::sort(findings, {}, [](const column_finding& each) { return std::pair{each.found.row, each.field}; });
    return findings;
}

} // namespace millrace::detail
