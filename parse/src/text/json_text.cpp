#include "text/json_text.hpp"

#include "text/ascii.hpp"
#include "text/json_escape.hpp"
#include "text/utf8.hpp"

#include <array>
#include <limits>

namespace millrace::detail {

void json_parser::skip_blanks() noexcept {
    while (is_json_blank(peek())) ++at_;
}

void json_parser::skip_plain_text() noexcept {
    const auto is_special = [](char byte) {
        return byte == '"' || byte == '\\' || static_cast<unsigned char>(byte) < ' ';
    };
    at_ = static_cast<std::size_t>(std::ranges::find_if(text_.substr(at_), is_special) - text_.begin());
}

bool json_parser::refuse(std::string_view what) noexcept {
    fault_ = what;
    return false;
}

void json_parser::add_token(json_kind kind, std::size_t begin, bool has_escapes) {
    tokens_.push_back(
        {kind, has_escapes, false, static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(at_), 1});
}

bool json_parser::take_string() {
    const std::size_t begin = at_++;
    bool has_escapes = false;
    for (skip_plain_text(); peek() != '"'; skip_plain_text()) {
        if (at_ == text_.size() || peek() == '\n') return refuse("a string is not closed");
        if (static_cast<unsigned char>(peek()) < ' ') return refuse("a control character in a string must be escaped");
        const std::string_view escape = text_.substr(at_);
        std::array<char, 4> decoded{};
        char* out = decoded.data();
        const std::size_t length = decode_json_escape(escape, out);
        if (length == 0 && is_surrogate(escaped_unit(escape))) return refuse("half of a surrogate pair stands alone");
        if (length == 0) return refuse("a backslash starts no valid escape");
        at_ += length;
        has_escapes = true;
    }
    ++at_;
    add_token(json_kind::string, begin, has_escapes);
    return true;
}

bool json_parser::take_digits() noexcept {
    if (!is_digit(peek())) return refuse("a number lacks a digit");
    while (is_digit(peek())) ++at_;
    return true;
}

bool json_parser::take_number() {
    const std::size_t begin = at_;
    if (peek() == '-') ++at_;
    if (peek() == '0') {
        ++at_;
        if (is_digit(peek())) return refuse("a number has a leading zero");
    } else if (!take_digits()) {
        return false;
    }
    const std::size_t whole_end = at_;
    if (peek() == '.') {
        ++at_;
        if (!take_digits()) return false;
    }
    if (to_lower(peek()) == 'e') {
        ++at_;
        if (peek() == '+' || peek() == '-') ++at_;
        if (!take_digits()) return false;
    }
    add_token(at_ == whole_end ? json_kind::integer : json_kind::real, begin);
    return true;
}

bool json_parser::take_scalar() {
    static constexpr std::array<std::pair<std::string_view, json_kind>, 6> words{{
        {"null", json_kind::null},
        {"true", json_kind::boolean},
        {"false", json_kind::boolean},
        {"NaN", json_kind::real},
        {"Infinity", json_kind::real},
        {"-Infinity", json_kind::real},
    }};
    if (peek() == '"') return take_string();
    if (is_digit(peek())) return take_number();
    for (const auto& [word, kind] : words) {
        if (!text_.substr(at_).starts_with(word)) continue;
        at_ += word.size();
        add_token(kind, at_ - word.size());
        return true;
    }
    return peek() == '-' ? take_number() : refuse("a value is expected");
}

bool json_parser::take_key() {
    if (peek() != '"') return refuse("a key in double quotes is expected");
    if (!take_string()) return false;
    skip_blanks();
    if (peek() != ':') return refuse("a colon is expected after the key");
    ++at_;
    skip_blanks();
    return true;
}

// After a value, closes every array and object that ends here, and takes the comma before the next value.
bool json_parser::close_finished() {
    for (skip_blanks(); !open_.empty(); skip_blanks()) {
        json_token& inner = tokens_[open_.back()];
        const bool is_object = inner.kind == json_kind::object;
        if (peek() == ',') {
            ++at_;
            return true;
        }
        if (peek() != (is_object ? '}' : ']'))
            return refuse(is_object ? "a comma or } is expected" : "a comma or ] is expected");
        inner.end = static_cast<std::uint32_t>(++at_);
        inner.span = static_cast<std::uint32_t>(tokens_.size() - open_.back());
        open_.pop_back();
    }
    return true;
}

std::optional<json_fault> json_parser::parse(std::string_view text, std::size_t max_depth) {
    if (const std::optional<json_fault> fault = parse_first(text, max_depth)) return fault;
    if (at_ != text_.size()) return json_fault{at_, "more follows the end of the value"};
    return std::nullopt;
}

std::optional<json_fault> json_parser::parse_first(std::string_view text, std::size_t max_depth) {
    text_ = text;
    at_ = 0;
    tokens_.clear();
    open_.clear();
    do {
        skip_blanks();
        if (!open_.empty() && tokens_[open_.back()].kind == json_kind::object && !take_key())
            return json_fault{at_, fault_};
        if (const char first = peek(); first == '{' || first == '[') {
            if (open_.size() == max_depth) return json_fault{at_, "the nesting passes the greatest depth", true};
            open_.push_back(static_cast<std::uint32_t>(tokens_.size()));
            add_token(first == '{' ? json_kind::object : json_kind::array, at_++);
            skip_blanks();
            if (peek() != (first == '{' ? '}' : ']')) continue;
        } else if (!take_scalar()) {
            return json_fault{at_, fault_};
        }
        if (!close_finished()) return json_fault{at_, fault_};
    } while (!open_.empty());
    return std::nullopt;
}

void json_parser::close_open_values() noexcept {
    for (; !open_.empty(); open_.pop_back()) {
        tokens_[open_.back()].end = static_cast<std::uint32_t>(at_);
        tokens_[open_.back()].span = static_cast<std::uint32_t>(tokens_.size() - open_.back());
    }
}

void json_parser::name_items() {
    tokens_.swap(unnamed_);
    const json_token& value = unnamed_.front();
    tokens_.assign(1, {json_kind::object, false, false, value.begin, value.end, 0});
    std::uint32_t number = 0;
    for (const json_token* item = &value + (value.kind == json_kind::array ? 1 : 0); item != value.next();
         item = item->next()) {
        tokens_.push_back({json_kind::string, true, true, item->begin, ++number, 1});
        tokens_.insert(tokens_.end(), item, item->next());
    }
    tokens_.front().span = static_cast<std::uint32_t>(tokens_.size());
}

std::string_view json_parser::content(const json_token& string, std::string& scratch) const {
    if (string.is_position) return scratch.assign("column_").append(std::to_string(string.end));
    const std::string_view inside = text_.substr(string.begin + 1, string.end - string.begin - 2);
    return string.has_escapes ? unescape_json(inside, scratch) : inside;
}

std::string_view unescape_json(std::string_view inside, std::string& scratch) {
    std::string_view rest = inside;
    scratch.resize(rest.size());
    char* out = scratch.data();
    while (!rest.empty()) {
        if (rest.front() == '\\') {
            rest.remove_prefix(decode_json_escape(rest, out));
        } else {
            *out++ = rest.front();
            rest.remove_prefix(1);
        }
    }
    return {scratch.data(), out};
}

char* copy_compact_json(std::string_view valid, char* out) noexcept {
    bool in_string = false;
    for (std::size_t at = 0; at < valid.size(); ++at) {
        const char byte = valid[at];
        if (in_string || !is_json_blank(byte)) *out++ = byte;
        if (byte == '\\') *out++ = valid[++at];
        if (byte == '"') in_string = !in_string;
    }
    return out;
}

bool is_json_value(std::string_view text) {
    constexpr std::size_t longest = std::numeric_limits<std::uint32_t>::max();
    return text.size() < longest && !json_parser{}.parse(text, longest) &&
           find_invalid_utf8(text) == std::string_view::npos;
}

} // namespace millrace::detail
