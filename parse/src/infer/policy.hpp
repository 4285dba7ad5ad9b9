#pragma once

#include "infer/evidence.hpp"

namespace millrace::detail {

/// The policy: how a column with this evidence is read. It gets a type only if that loses nothing but spelling, and
/// stays text if two candidates give different values. docs/types.md states each rule.
[[nodiscard]] value_rule resolve(const evidence& facts, const column_terms& terms);

/// Each candidate that reads all the values and gives other results than those before it, whether the policy would
/// take it or not. Its marks or format are spelled out.
[[nodiscard]] std::vector<value_rule> candidate_rules(const evidence& facts, const column_terms& terms);

/// Whether the values so far have two candidates, or none was seen, so that later values may well decide.
[[nodiscard]] bool is_undecided(const evidence& facts, const column_terms& terms);

/// Whether no one spelling can be meant by all the files that the evidence comes from.
[[nodiscard]] bool files_disagree(const evidence& facts, const column_terms& terms);

/// The evidence that one file's values would give if they were rewritten from their own spelling to the default
/// one. Merged over files that disagree, it gives the column's type.
[[nodiscard]] evidence respelled(const evidence& facts, const column_terms& terms);

/// Whether even a value that `rule` reads could change what the evidence resolves to. Otherwise only misfits can.
[[nodiscard]] bool needs_every_value(const evidence& facts, const value_rule& rule, const column_terms& terms);

} // namespace millrace::detail
