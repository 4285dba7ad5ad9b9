#pragma once

#include <millrace/parse/table/schema.hpp>

#include <memory>

namespace millrace {
namespace detail {
struct plan_data;
} // namespace detail

/// Everything that was decided about a table: its layout, its columns, their formats, and the evidence for them.
/// inspect() makes a plan, and table_options::plan makes a read follow a plan. A plan is a value that is cheap to copy.
class MILLRACE_API scan_plan {
public:
    /// The plan of no input. Merging with it changes nothing.
    scan_plan() noexcept = default;
    explicit scan_plan(std::shared_ptr<const detail::plan_data> data) noexcept : data_{std::move(data)} {}

    /// The columns that a read by this plan gives.
    [[nodiscard]] millrace::schema schema() const;

    /// A JSON object with a version, which docs/plans.md describes.
    [[nodiscard]] std::string to_json() const;
    /// Throws usage_error for text that is not a plan, and for a plan of a later version.
    static scan_plan from_json(std::string_view text);

    bool operator==(const scan_plan& other) const { return to_json() == other.to_json(); }

private:
    friend struct detail::plan_data;

    std::shared_ptr<const detail::plan_data> data_;
};

/// Returns the plan that inspect() would give for the inputs of both plans together. Only the order of the columns
/// depends on which plan comes first. Throws usage_error if the plans differ in format, or in the options that they
/// were inspected with.
MILLRACE_API scan_plan merge(const scan_plan& one, const scan_plan& other);

} // namespace millrace
