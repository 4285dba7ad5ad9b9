#pragma once

#include "flow/read/known_columns.hpp"

namespace millrace::detail {

/// What a scan_plan holds.
struct plan_data {
    /// The options about columns and values that differ from their defaults, as named_options.hpp takes them.
    using option_texts = std::map<std::string, std::vector<std::string>, std::less<>>;

    known_columns known;
    option_texts options;

    /// The data of a default-constructed plan has no format.
    static const plan_data& of(const scan_plan& plan) noexcept;

    /// Applies each of the plan's options that `into` has left at its default. Throws usage_error.
    void apply_to(table_options& into) const;

    /// Resolves the columns, and makes the plan.
    scan_plan to_plan() &&;
};

plan_data::option_texts planned_options(const table_options& options);

/// Returns the options with the layout and the saved options of their plan applied, if they have a plan.
table_options with_plan_applied(const table_options& options);

/// Returns the columns that the options select from their plan, or null if there is no plan. Throws usage_error for a
/// column that the plan lacks.
std::shared_ptr<const known_columns> planned_columns(const table_options& options);

} // namespace millrace::detail
