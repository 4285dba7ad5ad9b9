#pragma once

#include "formats/jsonl/sinks.hpp"
#include "formats/jsonl/splitter.hpp"

namespace millrace::detail {

/// As batch_plan::decode. `sinks` has no rows, and is left so unless this throws.
decoded_block decode_json(json_block& block, sink_tree& sinks, column_arena& arena);

} // namespace millrace::detail
