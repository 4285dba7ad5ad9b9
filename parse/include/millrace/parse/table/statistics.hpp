#pragma once

#include <millrace/parse/table/batch.hpp>

#include <string>
#include <vector>

namespace millrace {
namespace detail {
struct column_figures;
} // namespace detail

/// One column's figures. The minimum, the maximum and the sum are JSON values, and "null" where there is none.
struct column_summary {
    column_summary() noexcept {} // NOLINT(modernize-use-equals-default): no aggregate, for g++ 12

    std::string name; ///< A member's name is its path, such as "user.id" or "legs[].km".
    std::string type;
    std::uint64_t nulls = 0;
    std::string min;
    std::string max;
    std::string sum;
};

/// Counts, extremes and exact sums of batches that have one schema. The result does not depend on how the rows were
/// divided, so it suits fold. NaN takes no part in the extremes, and text is ordered by its bytes.
class MILLRACE_API statistics {
public:
    statistics() noexcept;
    statistics(const statistics& other);
    statistics(statistics&& other) noexcept;
    statistics& operator=(const statistics& other);
    statistics& operator=(statistics&& other) noexcept;
    ~statistics();

    /// These throw usage_error if the rows have a different schema from the rows added before.
    void add(const batch& rows);
    void add(statistics&& later);

    [[nodiscard]] std::uint64_t row_count() const noexcept { return rows_; }
    [[nodiscard]] std::size_t column_count() const noexcept { return described_.column_count(); }
    /// Each column, followed by its members or its items.
    [[nodiscard]] std::vector<column_summary> summaries() const;

    /// {"rows": N, "columns": [{"name", "type", "nulls", "min", "max", "sum"}]}
    [[nodiscard]] std::string to_json() const;

private:
    void require_same_schema(const batch& rows) const;

    batch described_; ///< The first batch, for its schema.
    std::uint64_t rows_ = 0;
    std::vector<detail::column_figures> columns_;
};

} // namespace millrace
