#pragma once

#include "formats/format.hpp"

#include <map>
#include <set>

namespace millrace::detail {

/// What the inputs and passes so far have shown of a table's columns.
class known_columns {
public:
    /// Why a column is not what its first sample said.
    struct cause {
        reporter report;
        place where;
        std::string text; ///< Empty if it was the sample of another input.
    };

    [[nodiscard]] const table_shape& shape() const noexcept { return shape_; }
    [[nodiscard]] bool is_empty() const noexcept { return format_ == nullptr; }

    /// Throws usage_error unless an input of that format can join the others.
    void require_format(const table_format& format, const reporter& report) const;

    /// Adds the column, or widens it. Says whether anything changed. Throws parse_error past `max_columns`.
    bool absorb(const table_format& format, const column_shape& seen, const cause& why, std::size_t max_columns);

    /// The inputs that are planned from their own sample, even if they start like the first.
    std::set<std::size_t> sampled_inputs;

    /// One notice for each column that was widened, or added by a late value.
    [[nodiscard]] std::vector<std::string> notices() const;

private:
    struct change {
        std::string first_type; ///< Empty for a column that was added.
        cause why;
    };

    const table_format* format_ = nullptr;
    std::string first_input_;
    table_shape shape_;
    std::map<std::string, change> changes_;
};

} // namespace millrace::detail
