#pragma once

#include "flow/read/notice_pool.hpp"
#include "infer/shape.hpp"

namespace millrace::detail {

/// The notices that may be needed for each column. Which of them are true is known only once the column's rule is
/// final.
class column_notes {
public:
    /// The value, or the input, that gave a column its latest type.
    struct cause {
        reporter report;
        place where;
        std::string text; ///< Empty if the cause was the sample of another input.
    };

    /// Records a notice that applies if the column ends up with the type and format of `sampled`.
    void add_from_sample(const std::string& name, const column_shape& sampled, const std::string& notice);
    /// `before` is null for a column that a late value has added.
    void add_change(const std::string& name, const column_shape* before, cause why);

    /// Resets the counts, for a pass that counts the inputs anew.
    void forget_counts();
    void count_input(const std::string& input) { inputs_.add(input, 1); }
    /// Records that the most recently counted input lacks the column.
    void add_lack(const std::string& name, const std::string& input) { notes_[name].lacking.add(input, 1); }
    /// Records that all the inputs counted so far lack the column.
    void add_lack_so_far(const std::string& name);

    /// Null if the column has not changed.
    [[nodiscard]] const cause* last_cause(const std::string& name) const;

    /// Adds at most one notice about the type of each column, and one about the inputs that lack it.
    void tell(const table_shape& table, const value_syntax& syntax, notice_pool& notices) const;

private:
    struct note {
        /// A type with its format, and the notice for it.
        std::vector<std::pair<std::string, std::string>> from_samples;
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
