#pragma once

#include "exact_sum.hpp"

#include <millrace/parse/table/batch.hpp>

#include <memory>
#include <string>
#include <variant>
#include <vector>

namespace millrace::cli {

/// One column's figures as JSON values; "null" where there is none.
struct column_summary {
    std::string name; ///< A member's is its path, such as "user.id" or "legs[].km".
    std::string type;
    std::uint64_t nulls = 0;
    std::string min;
    std::string max;
    std::string sum;
};

/// Counts, extremes and exact sums of a table. NaN takes no part in the extremes, and text is ordered by its bytes.
class statistics {
public:
    void add(const batch& rows);
    void add(statistics&& later);

    [[nodiscard]] std::uint64_t row_count() const noexcept { return rows_; }
    [[nodiscard]] std::size_t column_count() const noexcept { return columns_.size(); }
    /// Each column, followed by its members or its items.
    [[nodiscard]] std::vector<column_summary> summaries() const;

    /// {"rows": N, "columns": [{"name", "type", "nulls", "min", "max", "sum"}]}
    [[nodiscard]] std::string to_json() const;

private:
    __extension__ using wide = __int128;
    using extreme = std::variant<std::monostate, wide, double, std::string>;

    struct column_state {
        std::uint64_t nulls = 0;
        extreme min;
        extreme max;
        exact_sum sum;
        std::vector<column_state> children;

        void add(const column& values);
        void add(const column_state& later);
        void summarise(const field& described, const std::string& path, std::vector<column_summary>& into) const;
        void include(const extreme& lowest, const extreme& highest);
        template <class T>
        void add_values(const column& values);
        void add_truths(const column& values);
        void add_strings(const column& values);
    };

    static std::string extreme_as_json(const extreme& value, data_type type);

    batch described_; ///< The first batch, for its schema.
    std::uint64_t rows_ = 0;
    std::vector<column_state> columns_;
};

} // namespace millrace::cli
