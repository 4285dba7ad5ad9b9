#pragma once

#include "values/values.hpp"

#include <span>

namespace millrace::detail {

// A reading is an inferred rule with a spelling of its own. A column proves its spelling when exactly
// one reading survives all its values: each reading is widened for one value after another, and
// drops out when it becomes string.

/// The rule for a column that starts with `text`, in a spelling that the options name or a plain one.
/// `own_format` is the column's, and the only one tried if it is not empty.
value_rule first_rule_for(std::string_view text, const std::string& own_format, const value_syntax& syntax);

/// Every reading of a column that starts with `text`.
std::vector<value_rule> readings_of(std::string_view text, const value_syntax& syntax);

/// The distinct readings that survive `values`.
std::vector<value_rule> readings_of_all(std::span<const std::string> values, const value_syntax& syntax);

/// Drops the readings that have become string, or give the same values as an earlier one.
void keep_distinct(std::vector<value_rule>& readings);

/// Whether a spelling that values prove would read some value otherwise than the options say.
bool goes_against_options(const value_rule& reading, const value_syntax& syntax);

/// Whether the only reading of a column that starts with `values` may be taken without being asked for.
/// It may not if it goes against the options, needs a century, or makes dates or amounts of codes.
bool is_proof(const value_rule& reading, std::span<const std::string> values, const value_syntax& syntax);

/// "192.168.100.200" is spelled as a number with points between thousands, and is hardly ever one.
bool is_ip_address(std::string_view text) noexcept;

} // namespace millrace::detail
