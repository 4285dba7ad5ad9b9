#pragma once

#include "flow/read/notice_pool.hpp"
#include "infer/shape.hpp"

namespace millrace::detail {

/// What there may be to say of each column. Which of it is true shows only once the column's rule is final.
class column_notes {
public:
    /// The value, or the input, that gave a column its latest type.
    struct cause {
        reporter report;
        place where;
        std::string text; ///< Empty if it was the sample of another input.
    };

    /// `notice` holds if the column ends up as `sampled` is.
    void add_from_sample(const std::string& name, const column_shape& sampled, const std::string& notice);
    /// `before` is null for a column that a late value has added.
    void add_change(const std::string& name, const column_shape* before, cause why);

    /// For a pass that counts the inputs anew.
    void forget_counts();
    void count_input(const std::string& input) { inputs_.add(input, 1); }
    /// The input that was counted last lacks the column.
    void add_lack(const std::string& name, const std::string& input) { notes_[name].lacking.add(input, 1); }
    /// All the inputs that have been counted lack it.
    void add_lack_so_far(const std::string& name);

    /// Null if the column has not changed.
    [[nodiscard]] const cause* last_cause(const std::string& name) const;

    /// Adds at most one notice about the type of each column, and one about the inputs that lack it.
    void tell(const table_shape& table, const value_syntax& syntax, notice_pool& notices) const;

private:
    struct note {
        std::vector<std::pair<std::string, std::string>> from_samples; ///< A type with its spelling, and its notice.
        std::optional<cause> why;
        std::string first_type; ///< Empty if the column had no values then.
        bool was_added = false;
        input_tally lacking;
    };

    static std::string about_change(const note& kept, const column_shape& column, const value_syntax& syntax);

    std::unordered_map<std::string, note> notes_;
    input_tally inputs_;
};

} // namespace millrace::detail
