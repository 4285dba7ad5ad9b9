#include "json.hpp"

#include <array>
#include <charconv>
#include <cmath>

namespace millrace::cli {
namespace {

template <class T>
std::string_view append_digits(std::string& out, T value) {
    std::array<char, 32> digits{};
    const auto size = static_cast<std::size_t>(std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr -
                                               digits.data());
    out.append(digits.data(), size);
    return std::string_view{out}.substr(out.size() - size);
}

template <std::floating_point T>
void append_float(std::string& out, T value) {
    if (std::isnan(value)) {
        out += "\"NaN\"";
    } else if (std::isinf(value)) {
        out += value < 0 ? "\"-Infinity\"" : "\"Infinity\"";
    } else if (append_digits(out, value).find_first_of(".e") == std::string_view::npos) {
        out += ".0";
    }
}

void append_escape(std::string& out, unsigned code) {
    constexpr std::string_view hex = "0123456789abcdef";
    if (const std::size_t known = std::string_view{"\"\\\n\r\t"}.find(static_cast<char>(code));
        known != std::string_view::npos) {
        out += {'\\', "\"\\nrt"[known]};
    } else {
        out += {'\\', 'u', '0', '0', hex[code >> 4U], hex[code & 15U]};
    }
}

} // namespace

void append_json_string(std::string& out, std::string_view text) {
    out += '"';
    std::size_t copied = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const auto byte = static_cast<unsigned char>(text[at]);
        const bool is_c1_control =
            byte == 0xC2 && at + 1 < text.size() && static_cast<unsigned char>(text[at + 1]) < 0xA0;
        if (byte >= ' ' && byte != '"' && byte != '\\' && byte != 0x7F && !is_c1_control) continue;
        out += text.substr(copied, at - copied);
        append_escape(out, static_cast<unsigned char>(text[is_c1_control ? ++at : at]));
        copied = at + 1;
    }
    out += text.substr(copied);
    out += '"';
}

void append_json_number(std::string& out, double value) { append_float(out, value); }
void append_json_number(std::string& out, float value) { append_float(out, value); }

void append_json_cell(std::string& out, const column& values, std::size_t row) {
    if (values.is_null(row)) {
        out += "null";
        return;
    }
    switch (values.type().id) {
    case type_id::boolean: out += values.get<bool>(row) == true ? "true" : "false"; break;
    case type_id::int32: append_digits(out, values.raw_values<std::int32_t>()[row]); break;
    case type_id::int64: append_digits(out, values.raw_values<std::int64_t>()[row]); break;
    case type_id::float32: append_float(out, values.raw_values<float>()[row]); break;
    case type_id::float64: append_float(out, values.raw_values<double>()[row]); break;
    case type_id::decimal: out += to_string(values.raw_values<decimal>()[row], values.type().scale); break;
    case type_id::date: append_json_string(out, to_string(values.raw_values<date>()[row])); break;
    case type_id::timestamp: append_json_string(out, to_string(values.raw_values<timestamp>()[row])); break;
    case type_id::string: append_json_string(out, values.strings()[row]); break;
    }
}

void append_json_line(std::string& out, const reject& bad) {
    out += "{\"line\":" + std::to_string(bad.line) +
           ",\"field\":" + (bad.field != 0 ? std::to_string(bad.field) : "null") + ",\"kind\":";
    append_json_string(out, to_string(bad.kind));
    out += ",\"raw\":";
    append_json_string(out, bad.raw);
    out += ",\"message\":";
    append_json_string(out, bad.message);
    out += "}\n";
}

} // namespace millrace::cli
