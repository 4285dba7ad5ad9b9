#pragma once

#include <millrace/parse/table/batch.hpp>

#include <string>
#include <string_view>

namespace millrace::cli {

/// Control characters are escaped, so the result is safe on a terminal too. `text` is UTF-8.
void append_json_string(std::string& out, std::string_view text);

/// One object and a line end.
void append_json_line(std::string& out, const reject& bad);

} // namespace millrace::cli
