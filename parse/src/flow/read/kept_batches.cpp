#include "flow/read/kept_batches.hpp"

#include "flow/read/widening.hpp"
#include "infer/observe_column.hpp"
#include "table/table_builder.hpp"

#include <millrace/runtime/parallel.hpp>

namespace millrace::detail {
namespace {

/// What one batch has shown while it was widened.
struct widening_outcome {
    std::vector<column_shape> shown;
    std::vector<std::string> stale;
};

widening_outcome widen_batch(batch_data& rows, const std::shared_ptr<const schema>& whole, const table_shape& table) {
    std::unordered_map<std::string_view, const column*> own;
    for (const column& each : rows.columns) {
        const std::string& name = column_access::layout(each).described->name;
        const column_shape* const known = table.find(name);
        own.emplace(known != nullptr ? known->name : name, &each);
    }
    widening_outcome outcome;
    std::vector<column> columns;
    columns.reserve(whole->size());
    null_columns nulls{rows.rows, rows};
    for (const field& wanted : *whole) {
        const auto found = own.find(wanted.name);
        column_layout& layout =
            column_access::layout(columns.emplace_back(found != own.end() ? *found->second : column{nulls.of(wanted)}));
        if (layout.described->type != wanted.type || layout.described->children != wanted.children) {
            if (auto shown = observe_values(columns.back(), *table.find(wanted.name)))
                outcome.shown.push_back(std::move(*shown));
            if (!widen(layout, wanted, rows)) {
                layout = nulls.of(wanted);
                outcome.stale.push_back(wanted.name);
            }
        }
        layout.described = &wanted;
    }
    rows.columns = std::move(columns);
    rows.keep(std::exchange(rows.described, whole)); // Members and items may still point into the old schema.
    return outcome;
}

std::vector<std::size_t> first_rows(std::span<const std::shared_ptr<batch_data>> batches) {
    std::vector<std::size_t> starts{0};
    for (const auto& each : batches) starts.push_back(starts.back() + each->rows);
    return starts;
}

} // namespace

std::size_t kept_batches::row_count() const noexcept {
    std::size_t rows = 0;
    for (const auto& each : batches_) rows += each->rows;
    return rows;
}

task<void> kept_batches::widen(column_learner& learner, const table_options& options) {
    do {
        const table_shape& table = learner.table();
        const std::shared_ptr<const schema> whole = whole_schema(table, options, learner.first_input());
        std::vector<batch_data*> narrow;
        const schema* same = nullptr;
        for (const auto& each : batches_) {
            if (each->described.get() == same || *each->described == *whole) {
                same = each->described.get();
            } else {
                narrow.push_back(each.get());
            }
        }
        if (narrow.empty()) co_return;
        std::vector<widening_outcome> outcomes(narrow.size());
        const auto widen_one = [&](std::size_t index) { outcomes[index] = widen_batch(*narrow[index], whole, table); };
        co_await parallel_for(narrow.size(), widen_one);

        learner.has_new_rules = false;
        for (widening_outcome& outcome : outcomes) {
            learner.stale.insert(outcome.stale.begin(), outcome.stale.end());
            for (column_shape& shown : outcome.shown) {
                shown.apart = std::exchange(shown.own, {}); // Its input has ended.
                if (auto refused = learner.absorb({.shown = std::move(shown)})) throw std::move(*refused);
            }
        }
    } while (learner.has_new_rules);
}

task<void> kept_batches::replace(const std::unordered_set<std::string>& names, const kept_batches& other) {
    if (batches_.empty() || other.batches_.empty()) co_return;
    const std::vector<std::size_t> starts = first_rows(batches_);
    const std::vector<std::size_t> other_starts = first_rows(other.batches_);
    std::vector<std::size_t> places;
    std::vector<field> fields;
    for (const field& each : *other.batches_.front()->described) {
        if (names.contains(each.name)) fields.push_back(each);
        places.push_back(places.size());
    }
    std::erase_if(places,
                  [&](std::size_t place) { return !names.contains((*other.batches_.front()->described)[place].name); });
    const auto described = std::make_shared<const schema>(std::move(fields));

    const auto replace_in = [&](std::size_t index) {
        batch_data& rows = *batches_[index];
        table_builder builder{described};
        auto from =
            static_cast<std::size_t>(std::ranges::upper_bound(other_starts, starts[index]) - other_starts.begin()) - 1;
        for (std::size_t row = starts[index]; row < starts[index + 1]; row = other_starts[++from]) {
            const std::size_t count = std::min(starts[index + 1], other_starts[from + 1]) - row;
            for (std::size_t at = 0; at < places.size(); ++at)
                builder.columns()[at].add_rows(other.batches_[from]->columns[places[at]], row - other_starts[from],
                                               count);
        }
        column_arena arena{column_arena::use::streaming};
        const std::shared_ptr<const batch_data> built = builder.finish(rows.rows, arena);
        rows.keep(built);
        for (std::size_t at = 0; at < places.size(); ++at) {
            column_layout& layout = column_access::layout(rows.columns[places[at]]);
            const field* const in_schema = layout.described;
            layout = column_access::layout(built->columns[at]);
            layout.described = in_schema;
        }
    };
    co_await parallel_for(batches_.size(), replace_in);
}

} // namespace millrace::detail
