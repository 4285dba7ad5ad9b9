#pragma once

#include "flow/read/table_stage.hpp"

#include <set>

namespace millrace::detail {

/// Merges the evidence of one pass into what is known, in file order, and judges each change that the policy makes.
class column_learner {
public:
    /// `first` is the first input of the pass.
    column_learner(const table_typing& typing, const table_opening& first);

    /// Takes an input's own evidence. close_input() must have been called for the previous input. Throws the error that
    /// absorb() would return.
    void open_input(const table_opening& opened);
    void close_input();

    /// Merges a finding. If the reader cannot follow the resulting change, returns the error and changes nothing.
    /// Throws parse_error past max_columns.
    std::optional<parse_error> absorb(const finding& found, const table_shape* beside = nullptr);
    std::optional<parse_error> absorb_widest_row(std::uint32_t keys);

    /// Returns the error for a stale column of an input that can be read only once.
    [[nodiscard]] parse_error refusal_to_go_back() const;

    /// Marks as stale the columns whose values, as decoded by `typed`, now have a different meaning.
    void note_stale(const typed_input& typed);

    /// The reference is valid until the next call of a non-const member.
    [[nodiscard]] const table_shape& table() const noexcept { return unchanged_ ? *unchanged_ : known_.table; }
    [[nodiscard]] const reporter& first_input() const noexcept { return known_.first_input; }
    [[nodiscard]] bool has_seen_text() const noexcept { return known_.format != nullptr; }
    /// All that is known, for another pass or a plan.
    [[nodiscard]] const known_columns& known();

    /// Adds the notices about the columns.
    void tell(notice_pool& notices) const { known_.tell(table(), typing_.syntax, notices); }

    /// Whether some input is ambiguous by itself in a column on which the inputs disagree.
    [[nodiscard]] bool has_undecided_column() const;

    // These flags say what has happened. The pass reads and resets them.
    bool has_own_news = false;   ///< The current input has new evidence.
    bool has_table_news = false; ///< The table as a whole has new evidence.
    bool has_new_rules = false;
    bool input_has_rows = false;

    // These describe everything since the pass began.
    bool has_changed = false;     ///< The batches so far have other types than the table, or other meanings.
    bool may_lack_digits = false; ///< A column became decimal, and the digits of the values before were not counted.
    std::set<std::string> stale;  ///< The columns whose earlier values have another meaning now.

private:
    table_shape& table_to_change();
    void merge_own_evidence();
    std::optional<parse_error> add(const finding& found);
    [[nodiscard]] bool can_follow(const column_shape& before, const column_shape& after) const;
    [[nodiscard]] parse_error refusal(const finding& found, const column_shape* before,
                                      const column_shape& after) const;
    std::optional<parse_error> count_point(bool showed, bool shows, const finding& found);
    void count_lacks(const table_opening& opened);
    void check_limits(const finding& found) const;

    const table_typing& typing_;
    known_columns known_;
    /// The first input's columns. They stand in for known_.table until something changes, since a wide table's
    /// evidence is too large to copy without need.
    std::shared_ptr<const table_shape> unchanged_;
    bool owes_merge_ = false; ///< The only input has closed, and merge_own_evidence() waits until the table is copied.
    const table_opening* input_;
    std::size_t column_count_ = 0;  ///< Includes the members and items.
    std::size_t showing_point_ = 0; ///< The columns for which shows_point() holds.
    bool input_has_news_ = false;
    std::set<std::string> ambiguous_;
};

} // namespace millrace::detail
