#pragma once

#include "infer/evidence.hpp"
#include "text/json_value.hpp"

namespace millrace::detail {

/// Evidence as a saved plan holds it: {"candidates":["float64 1000.5"],"seen":["value","digit"],...}
std::string to_json(const evidence& facts);

/// Throws usage_error unless `saved` is evidence as to_json() writes it.
evidence evidence_from_json(const json_value& saved);

} // namespace millrace::detail
