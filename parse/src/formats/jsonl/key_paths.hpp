#pragma once

#include "formats/jsonl/census.hpp"

namespace millrace::detail {

/// The keys that lead from a row to a value.
using key_path = std::vector<std::string>;

/// Where a name of the options leads in the sample.
struct key_match {
    key_path keys;
    const census* found = nullptr;
};

/// A name is a key, or keys with dots between them. Failing that, it is the only key that differs just in case.
key_match match_name(const census& rows, std::string_view name);

key_path split_at_dots(std::string_view name);

/// The ways to split a name into keys. Of one with very many dots, only that as a single key.
std::vector<key_path> ways_to_split(std::string_view name);

} // namespace millrace::detail
