#pragma once

#include "formats/jsonl/decoding.hpp"
#include "formats/jsonl/splitter.hpp"
#include "formats/value_address.hpp"

namespace millrace::detail {

/// Finds the values of a decoded block in its text, by going through the records again. `passed` has an entry for
/// each record or blank line that gave no row: the number of rows before it. The result borrows the other arguments.
value_rejecter make_json_rejecter(json_block& block, const json_decoding& decoding, std::vector<std::size_t> passed);

} // namespace millrace::detail
