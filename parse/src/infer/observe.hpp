#pragma once

#include "infer/evidence.hpp"

namespace millrace::detail {

/// Adds the evidence of a cell's text, which has no quotes and is not null, and returns whether the evidence changed.
/// Only the remaining candidates are tested, so the call is cheap after a column's first values. A word such as NA adds
/// nothing.
///
/// In a column whose type is given, a text that would leave no candidate is a bad value, and adds nothing either.
bool observe(evidence& so_far, std::string_view text, const column_terms& terms);

/// Returns the evidence of `text` alone, testing only the candidates that remain in `so_far`.
[[nodiscard]] evidence evidence_of(std::string_view text, const evidence& so_far, const column_terms& terms);

/// The evidence of a valid JSON number.
[[nodiscard]] evidence evidence_of_json_number(std::string_view text);

/// Whether no text could add anything, so that the rest of a column need not be observed.
[[nodiscard]] bool is_final(const evidence& so_far, const column_terms& terms) noexcept;

/// Adds to `found` each number candidate of `so_far` that fits the text.
void try_numbers(std::string_view text, const evidence& so_far, const column_terms& terms, evidence& found);

} // namespace millrace::detail
