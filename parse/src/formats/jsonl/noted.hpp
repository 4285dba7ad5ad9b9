#pragma once

#include "formats/jsonl/sinks.hpp"

namespace millrace::detail {

/// Adds to a block's findings the evidence from values that did fit their columns: the first strings of a column, wider
/// objects, offsets of times, and the keys of objects that stay JSON for now. `start` is where the block starts.
void add_noted_evidence(sink_tree& sinks, place start, decoded_block& decoded);

} // namespace millrace::detail
