#pragma once

#include "flow/read/table_stage.hpp"

#include <unordered_set>

namespace millrace::detail {

/// The consumer's side of one pass over a table. In file order, it applies the limits on rows and rejects,
/// gathers the notices, and learns what the columns must be.
class table_pass {
public:
    /// The options must outlive it.
    table_pass(const table_options& options, folder<batch>* into) noexcept : options_{options}, into_{into} {}

    /// Takes the next product, and may shorten it. Says whether it has a batch to deliver.
    bool accept(table_product& part);

    /// False once max_rows has been reached. Throws parse_error once max_errors has been passed.
    [[nodiscard]] bool wants_more() const;

    /// At the end. Gives an empty batch, if there are columns and no batch has shown them.
    std::optional<table_product> finish();

    // After the first product:

    [[nodiscard]] pass_kind kind() const noexcept { return first_->kind; }
    [[nodiscard]] const schema& described() const noexcept { return *first_->described; }

    /// Whether the columns have changed, so that this pass's batches are not to be used.
    [[nodiscard]] bool must_repeat() const noexcept { return changed_ || unexplained_ != nullptr; }
    /// Whether values that fitted before might not fit the changed columns.
    [[nodiscard]] bool needs_another_look() const noexcept { return risky_; }
    /// Whether an input that was read by the first one's plan might spell a column in its own way.
    [[nodiscard]] bool doubts_shared_plan() const noexcept { return doubts_shared_plan_; }
    /// Whether a spelling that the inputs share has changed, so that others may fit it than before.
    [[nodiscard]] bool has_respelled() const;
    /// For the next pass. Throws parse_error if a misfit has changed nothing, since it would come again.
    std::shared_ptr<const known_columns> learned();

    /// After finish(). Throws parse_error if an option names a column that none of many inputs has.
    void require_named_columns() const;
    /// After finish(). Whether max_rows ended the pass before any input that has one of the chosen columns.
    [[nodiscard]] bool may_have_missed_columns() const;

    /// The notices since the last call.
    std::vector<std::string> take_notices() noexcept { return std::exchange(notices_, {}); }

private:
    void open_input(std::unique_ptr<table_opening> opened);
    void note_missing(const table_opening& opened);
    known_columns& own_knowledge();
    bool absorb(const column_shape& seen, const known_columns::cause& why);
    [[nodiscard]] bool needs_own_sample(const column_shape& needed) const;
    void absorb_misfit(const widening& found);
    std::uint64_t apply_limits(table_product& part);
    void sum_up_input();
    [[nodiscard]] bool has_seen_all() const noexcept { return input_->where.index + 1 == input_->where.count; }
    /// Of many inputs.
    [[nodiscard]] std::shared_ptr<const schema> columns_so_far() const;

    const table_options& options_;
    folder<batch>* into_;
    std::shared_ptr<const table_opening> first_;
    std::shared_ptr<const table_opening> input_;

    std::shared_ptr<known_columns> learned_; ///< A copy of what was known, made when it is first needed.
    bool changed_ = false;
    bool risky_ = false;
    bool doubts_shared_plan_ = false;
    std::exception_ptr unexplained_;

    std::vector<std::string> notices_;
    std::unordered_set<std::string> told_missing_;
    std::unordered_set<std::string> told_topics_;
    std::exception_ptr too_many_errors_;
    std::uint64_t rows_ = 0;
    std::uint64_t rejects_ = 0;
    std::uint64_t rejects_before_input_ = 0;
    std::uint64_t blank_rows_ = 0;
    bool has_seen_text_ = false;
    bool delivered_any_ = false;
};

} // namespace millrace::detail
