#pragma once

#include "formats/format.hpp"
#include "formats/jsonl/census.hpp"
#include "formats/jsonl/syntax.hpp"

namespace millrace::detail {

/// Holds the evidence from the rows at the start of an input. Rows that will be refused add no evidence.
struct json_sample {
    census rows;
    std::size_t row_count = 0;
    std::size_t row_bytes = 0; ///< The total size of the sampled rows.
    bool is_whole_input = false;
    bool is_brief = false; ///< See plan_request::may_sample_briefly.
    place start;
};

/// Returns nothing if a look failed.
std::optional<json_sample> take_json_sample(const json_syntax& syntax, const plan_request& request, preview& start);

} // namespace millrace::detail
