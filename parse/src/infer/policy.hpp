#pragma once

#include "infer/evidence.hpp"

namespace millrace::detail {

/// The policy, which decides how a column with this evidence is read. The column gets a type only if that loses nothing
/// but formatting, and stays text if two candidates give different values. docs/types.md states each rule.
[[nodiscard]] value_rule resolve(const evidence& facts, const column_terms& terms);

/// Returns each candidate that fits all the values and gives different results from the earlier candidates, whether or
/// not the policy would choose it. Each rule names its marks or its format explicitly.
[[nodiscard]] std::vector<value_rule> candidate_rules(const evidence& facts, const column_terms& terms);

/// Returns a rule for each format of times that is left, such that a value which all their kernels take adds nothing
/// to the evidence. The list is empty if any value could add something.
[[nodiscard]] std::vector<value_rule> rules_of_times(const evidence& facts, const column_terms& terms);

/// Whether the values so far fit two candidates, or there has been no value, so that later values may well decide.
[[nodiscard]] bool is_undecided(const evidence& facts, const column_terms& terms);

/// Whether the files that the evidence comes from cannot all be using one format.
[[nodiscard]] bool files_disagree(const evidence& facts, const column_terms& terms);

/// Returns the evidence that one file's values would give if they were rewritten from their own format to the default
/// format. Merged over files that disagree, this evidence gives the column's type.
[[nodiscard]] evidence without_format(const evidence& facts, const column_terms& terms);

/// Whether even a value that fits `rule` could change what the evidence resolves to. Otherwise only misfits can.
[[nodiscard]] bool needs_every_value(const evidence& facts, const value_rule& rule, const column_terms& terms);

} // namespace millrace::detail
