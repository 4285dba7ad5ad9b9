#pragma once

#include "formats/format.hpp"
#include "formats/jsonl/census.hpp"
#include "formats/jsonl/syntax.hpp"

namespace millrace::detail {

/// What the rows at the start of an input hold. Those that will be refused say nothing.
struct json_sample {
    census rows;
    std::size_t row_count = 0;
    std::size_t row_bytes = 0; ///< Of all those rows.
    bool is_whole_input = false;
    bool is_brief = false; ///< See plan_request::may_sample_briefly.
    place start;
};

/// Nothing after a look that failed.
std::optional<json_sample> take_json_sample(const json_syntax& syntax, const plan_request& request, preview& start);

} // namespace millrace::detail
