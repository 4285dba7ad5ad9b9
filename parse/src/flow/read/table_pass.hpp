#pragma once

#include "flow/read/budget.hpp"
#include "flow/read/column_learner.hpp"
#include "flow/read/common_columns.hpp"

namespace millrace::detail {

/// The consumer's side of one pass over a table. In file order, it merges the evidence, decodes a block again if the
/// evidence changed its rules, applies the limits on rows and rejects, and gathers the notices.
class table_pass {
public:
    /// `notices` and `positions` must outlive the pass, and `limits` must outlive the last accept(). `first` is the
    /// opening of the first input.
    table_pass(std::shared_ptr<table_typing> typing, const table_product& first, notice_pool& notices,
               position_keeper& positions, const budget& limits);

    /// Takes the next product, and may shorten it. Returns whether the product has a batch to use.
    bool accept(table_product& part);

    /// False once max_rows has been reached. Throws the parse_error that the last product has ended in.
    [[nodiscard]] bool wants_more() const;

    /// Call this at the end. Returns an empty batch if there are columns and no batch has shown them.
    std::optional<table_product> finish();

    [[nodiscard]] const table_typing& typing() const noexcept { return *typing_; }
    [[nodiscard]] column_learner& learner() noexcept { return learner_; }
    [[nodiscard]] bool has_many_inputs() const noexcept { return input_->where.count > 1; }
    [[nodiscard]] std::shared_ptr<const schema> described() const;

    /// Whether some cells were left unread for now, so that no batch of this pass is to be used.
    [[nodiscard]] bool has_unread_cells() const noexcept { return has_unread_cells_; }
    /// Whether a brief sample has given other rules than a full one would. The pass then ends, and is not to be used.
    [[nodiscard]] bool needs_full_sample() const noexcept { return needs_full_sample_; }
    /// Whether the batches that were delivered must be taken back.
    [[nodiscard]] bool must_restart() const noexcept {
        return typing_->how.may_restart && (learner_.has_changed || has_unread_cells_);
    }

    /// Returns what is known, for another pass. accept() must not be called afterwards.
    std::shared_ptr<const known_columns> learned();

    /// Adds the notices about the columns as they are now.
    void tell_of_columns();

    /// After finish(). Throws parse_error if an option names a column that none of many inputs has.
    void require_named_columns() const;
    /// After finish(). Whether max_rows ended the pass before any input that has one of the chosen columns.
    [[nodiscard]] bool may_have_missed_columns() const;

private:
    void open_input(std::shared_ptr<table_opening> opened);
    void close_input();
    void settle_types(table_product& part);
    const finding* learn_from(const table_product& part, std::optional<std::size_t>& refused_row);
    void retype();
    void require_chosen_keys() const;
    void apply_limits(table_product& part);
    void keep_wanted_rows(table_product& part);
    [[nodiscard]] bool has_seen_all() const noexcept { return input_->where.index + 1 == input_->where.count; }

    std::shared_ptr<table_typing> typing_;
    notice_pool& notices_;
    position_keeper& positions_;
    const budget& limits_;
    std::shared_ptr<table_opening> input_;
    column_learner learner_;
    common_columns common_columns_;
    std::shared_ptr<const typed_input> typed_; ///< For the current input.
    std::size_t first_growth_ = 0;             ///< The growth of the plan for which the input's chunks were sized.
    bool is_input_open_ = false;
    bool has_unread_cells_ = false;
    bool needs_full_sample_ = false;
    bool has_used_any_ = false;
    bool has_seen_all_keys_ = true; ///< Each input so far was sampled whole.

    std::exception_ptr failure_;
    std::uint64_t rows_ = 0;
    std::uint64_t text_bytes_ = 0;
    std::uint64_t rejects_ = 0;
    std::uint64_t rejects_before_input_ = 0;
    std::uint64_t blank_rows_ = 0;
    input_tally all_blank_rows_;
    input_tally all_rejects_;
};

} // namespace millrace::detail
