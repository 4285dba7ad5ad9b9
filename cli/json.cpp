#include "json.hpp"

#include <millrace/parse/detail/json_printing.hpp>

namespace millrace::cli {

void append_json_string(std::string& out, std::string_view text) { out += detail::as_json(text); }

void append_json_line(std::string& out, const reject& bad) {
    out += "{\"line\":" + std::to_string(bad.line) +
           ",\"field\":" + (bad.field != 0 ? std::to_string(bad.field) : "null") + ",\"kind\":";
    append_json_string(out, to_string(bad.kind));
    out += ",\"raw\":";
    append_json_string(out, bad.raw);
    out += ",\"message\":";
    append_json_string(out, bad.message);
    out += ",\"path\":";
    append_json_string(out, bad.path);
    out += "}\n";
}

} // namespace millrace::cli
