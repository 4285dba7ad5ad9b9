#pragma once

#include "formats/encoder.hpp"
#include "values/print/strings.hpp"

namespace millrace::detail {

/// The options of a CSV writer, checked and with their defaults settled.
struct csv_encoding_rules {
    /// Throws usage_error.
    explicit csv_encoding_rules(const encoder_request& asked);

    std::string delimiter;
    std::string line_end;
    std::string null_word;
    char decimal;
    bool header;
    bool for_spreadsheet;
    bool values_may_need_quotes; ///< With the usual options, numbers, bools, dates and times never do.

    field_quoting names;
    field_quoting texts;
    field_quoting values; ///< Also for JSON. A spreadsheet runs none of these.
};

} // namespace millrace::detail
