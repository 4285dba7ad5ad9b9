#pragma once

#include "formats/jsonl/decoding.hpp"
#include "formats/jsonl/sample.hpp"

namespace millrace::detail {

/// Returns the columns that the options choose, with the sample's evidence and the given types. Fills in all of
/// `settings` but the syntax and the value format. Throws parse_error and usage_error.
table_shape choose_json_columns(const json_sample& sample, const plan_request& request, json_settings& settings,
                                std::vector<std::string>& notices);

} // namespace millrace::detail
