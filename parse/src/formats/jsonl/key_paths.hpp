#pragma once

#include "formats/jsonl/census.hpp"

namespace millrace::detail {

/// Lists the keys that lead from a row to a value.
using key_path = std::vector<std::string>;

/// Says where a name from the options leads in the sample.
struct key_match {
    key_path keys;
    const census* found = nullptr;
};

/// Matches a name as a key, or as keys joined by dots. Failing that, matches the only key that differs just in case.
key_match match_name(const census& rows, std::string_view name);

key_path split_at_dots(std::string_view name);

/// Returns the ways to split a name into keys. A name with very many dots is only taken as a single key.
std::vector<key_path> ways_to_split(std::string_view name);

} // namespace millrace::detail
