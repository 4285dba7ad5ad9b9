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

/// The ways to read a name as keys. Of one with very many dots, only that as a single key.
std::vector<key_path> readings_of(std::string_view name);

/// Whether `name` stands for `one` if the rows have both. This is match_name's order, and no keys come last.
bool comes_before(const key_path& one, const key_path& other, std::string_view name);

/// As table_format::widen. Values under keys that come before the known ones replace all that was known.
bool widen_json_column(column_shape& known, const column_shape& seen);

} // namespace millrace::detail
