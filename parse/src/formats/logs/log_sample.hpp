#pragma once

#include "formats/format.hpp"
#include "formats/logs/log_table.hpp"

namespace millrace::detail {

/// What the first lines of a log show.
struct sampled_log {
    log_table table; ///< Its columns have evidence, and no rules yet.
    bool has_rows = false;
    std::vector<std::string> notices;
    std::vector<std::string> column_notices; ///< As in planner.
};

/// Selects the columns, and gathers their evidence from `lines`. `pattern` is null for logfmt. Throws parse_error and
/// usage_error.
sampled_log sample_log(block& lines, bool is_whole_input, std::shared_ptr<const line_pattern> pattern,
                       const text_rules& rules, const plan_request& request);

/// Changes a sampled table to use the rules in `columns`. In logfmt any of those columns may turn up, whether or not it
/// was in the sample.
void set_log_rules(log_table& table, std::shared_ptr<const table_shape> columns, typing_mode mode);

} // namespace millrace::detail
