#pragma once

#include "flow/read/column_learner.hpp"

namespace millrace::detail {

/// The batches of read_table, each with the types that were known when it was decoded.
class kept_batches {
public:
    void add(std::shared_ptr<batch_data> rows) { batches_.push_back(std::move(rows)); }
    void clear() noexcept { batches_.clear(); }

    /// Gives every batch the table's columns and types, where that can be done without the text. A column that needs
    /// the text is added to the learner's stale columns. Evidence found while widening may change the types once more.
    task<void> widen(column_learner& learner, const table_options& options);

    /// Takes these columns from another pass over the same rows. Both sets of batches must have been widened by the
    /// same learner.
    task<void> replace(const std::unordered_set<std::string>& names, const kept_batches& other);

    [[nodiscard]] std::size_t row_count() const noexcept;
    [[nodiscard]] std::vector<batch> batches() const { return {batches_.begin(), batches_.end()}; }

private:
    std::vector<std::shared_ptr<batch_data>> batches_;
};

} // namespace millrace::detail
