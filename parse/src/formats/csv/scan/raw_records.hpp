#pragma once

#include "formats/csv/scan/block.hpp"

#include <millrace/parse/read/blocks.hpp>

namespace millrace::detail {

/// A verified block as the owner of public lines or records.
struct raw_records {
    /// Takes the records up to the first misplaced quote, which becomes the failure, and unescapes their fields in
    /// place. Unescaping is safe only now, because verification needed the original bytes.
    raw_records(block& records, const text_rules& rules);

    block owned;
    record_layout layout;
    generation lifetime;
};

} // namespace millrace::detail
