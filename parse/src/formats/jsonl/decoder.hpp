#pragma once

#include "formats/jsonl/sinks.hpp"
#include "formats/jsonl/splitter.hpp"

namespace millrace::detail {

/// Implements batch_plan::decode. `sinks` must have no rows, and has none afterwards unless the call throws.
decoded_block decode_json(json_block& block, sink_tree& sinks, column_arena& arena);

} // namespace millrace::detail
