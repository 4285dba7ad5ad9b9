#pragma once

#include "formats/csv/convert/column_writer.hpp"
#include "formats/format.hpp"

namespace millrace::detail {

/// A finding whose line and offset in the input have not been worked out yet.
struct column_finding {
    std::uint32_t field = 0;
    finding found;
};

/// Observes each column of a block that has misfits or is watched. `rows` are as for column_writer, which made
/// `batch`. The misfits that wider rules would read are taken out of `misfits`, which leaves the bad values.
std::vector<column_finding> find_evidence(const table_plan& plan, const csv_grammar& grammar, const indexed_text& text,
                                          std::span<const std::uint32_t> rows, const batch_data& batch,
                                          std::vector<column_writer::misfit>& misfits);

} // namespace millrace::detail
