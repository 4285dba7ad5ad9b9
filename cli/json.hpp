#pragma once

#include <millrace/parse/table/batch.hpp>

#include <string>
#include <string_view>

namespace millrace::cli {

/// As detail::as_json.
void append_json_string(std::string& out, std::string_view text);

/// One object and a line end.
void append_json_line(std::string& out, const reject& bad);

} // namespace millrace::cli
