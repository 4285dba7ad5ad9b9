#pragma once

#include "flow/read/arrangement.hpp"
#include "flow/read/known_columns.hpp"

#include <millrace/parse/read/fold.hpp>

#include <mutex>
#include <unordered_set>

namespace millrace::detail {

/// What becomes of the batches of a pass.
enum class batch_use : std::uint8_t {
    none,      ///< The pass only gathers evidence.
    kept,      ///< The batches are widened to the final types afterwards.
    delivered, ///< The batches go to the user as they come.
};

struct pass_settings {
    std::shared_ptr<const known_columns> earlier; ///< Null in the first pass.
    batch_use use = batch_use::none;
    bool reads_rows = true;      ///< Otherwise it only samples each input.
    bool may_look_first = false; ///< If the first input shows a need, the pass gathers evidence and delivers nothing.
    bool may_restart = false;    ///< If the columns change, the reader can take back what it has delivered.
    bool is_thorough = false;
    bool may_sample_briefly = false; ///< As in plan_request. It holds only for a single input that can be read again.
    std::unordered_set<std::string> only; ///< The columns to read again. Empty means all.
    fold_target<batch>* into = nullptr;
};

/// How one input is decoded, by the evidence at one time.
struct typed_input {
    std::shared_ptr<const table_shape> columns;
    std::shared_ptr<const batch_plan> plan;
    std::optional<arrangement> order; ///< Unset if the plan's columns are those of the table.
};

/// Holds a value that the consumer replaces while lanes use it.
template <class Value>
class latest {
public:
    [[nodiscard]] std::shared_ptr<const Value> get() const {
        const std::lock_guard guard{mutex_};
        return value_;
    }
    void set(std::shared_ptr<const Value> value) {
        const std::lock_guard guard{mutex_};
        value_.swap(value);
    }

private:
    mutable std::mutex mutex_;
    std::shared_ptr<const Value> value_;
};

/// A decoded block.
struct typed_block : decoded_block {
    std::shared_ptr<const typed_input> typed;
    /// Kept if the block may have to be decoded again. The consumer then calls table_typing::finish().
    std::shared_ptr<text_block> text;
    std::unique_ptr<partial_fold> folded;
    std::size_t bytes = 0;
    std::size_t text_bytes = 0;
};

/// What the lanes and the consumer of one pass share. Only the consumer decides types, in file order (E1). A lane
/// decodes by the latest decision that it sees, and reports what did not fit.
class table_typing {
public:
    table_typing(const table_options& read, pass_settings settings);

    /// Must be called once, for the first input, before any other call.
    void settle(bool is_repeatable, std::size_t input_count, const table_shape& first_columns);

    /// `columns` must have been resolved.
    [[nodiscard]] std::shared_ptr<const typed_input> type(const std::shared_ptr<const batch_plan>& base,
                                                          table_shape columns, std::span<const partition> partitions,
                                                          const reporter& report) const;

    typed_block decode(std::shared_ptr<const typed_input> typed, const std::shared_ptr<text_block>& text,
                       std::string_view path, column_arena& arena) const;
    /// Makes the user's structs or fold state of a block whose types are final.
    void finish(typed_block& block, text_block& text) const;

    /// Whether batches that have been delivered stay as they are when the columns widen.
    [[nodiscard]] bool changes_schema() const noexcept {
        return how.use == batch_use::delivered && mode.may_widen && !how.may_restart;
    }
    /// Whether the values are gone by the time that a later value might widen their column.
    [[nodiscard]] bool must_observe_values() const noexcept {
        return mode.may_widen && how.use != batch_use::kept && !changes_schema();
    }

    const table_options options;
    const value_syntax syntax;
    pass_settings how;
    typing_mode mode;
    bool can_read_again = false;
    latest<table_shape> known; ///< For the inputs that are yet to be planned.
};

/// Shares the columns that `base` has sampled if they equal `columns`, because a wide table's evidence is too large to
/// hold many times.
std::shared_ptr<const table_shape> share_columns(const std::shared_ptr<const batch_plan>& base, table_shape columns);

/// Adds a finding for each column whose converted values show something new.
void add_value_findings(const batch_data& values, const table_shape& known, std::vector<finding>& findings);

} // namespace millrace::detail
