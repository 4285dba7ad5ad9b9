#pragma once

#include "formats/csv/convert/selection.hpp"
#include "formats/format.hpp"

namespace millrace::detail {

struct key_choice {
    std::vector<selected_column> selected;
    std::size_t most_keys = 0; ///< With more, the keys are data.
    std::vector<std::string> notices;
};

/// Selects the columns of logfmt among the keys that the sampled lines have and those that the options name, which may
/// come later. Throws parse_error and usage_error.
key_choice choose_logfmt_keys(block& lines, bool is_whole_input, const text_rules& rules, const plan_request& request);

} // namespace millrace::detail
