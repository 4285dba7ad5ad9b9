#pragma once

#include "formats/csv/layout/header.hpp"

namespace millrace::detail {

/// A notice if the sample looks like a text in another grammar, with the option that reads it so.
/// Empty if it does not. None of these is certain enough to be assumed.
std::string doubt_about_grammar(sample& records, const table_header& header, const table_options& options);

} // namespace millrace::detail
