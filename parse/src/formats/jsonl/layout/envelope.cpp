#include "formats/jsonl/layout/envelope.hpp"

#include "text/ascii.hpp"
#include "text/json_escape.hpp"

#include <millrace/parse/text/split.hpp>

namespace millrace::detail {

json_envelope::json_envelope(std::string path, std::size_t max_depth, bool starts_in_rows)
    : path_{std::move(path)}, max_depth_{max_depth}, in_rows_{starts_in_rows}, has_met_rows_{starts_in_rows} {
    if (!starts_in_rows) return;
    for (const std::string_view step : split(path_, '.'))
        open_.push_back({!std::ranges::all_of(step, is_digit), off_path});
}

std::optional<json_envelope::fault> json_envelope::blank_out(std::span<char> text, json_nesting rows) {
    for (std::size_t at = 0; at < text.size(); ++at) {
        char& byte = text[at];
        if (in_rows_) {
            rows.take(byte);
            in_rows_ = rows.depth >= 0;
            if (!in_rows_) end_value();
        } else if (!take(byte)) {
            return fault{at, problem_};
        } else if (in_rows_) {
            rows = {};
        } else if (byte != '\n' && byte != '\r') {
            byte = ' ';
        }
    }
    return std::nullopt;
}

bool json_envelope::take(char byte) {
    const bool is_mark = is_json_blank(byte) || std::string_view{",:[]{}\""}.find(byte) != std::string_view::npos;
    if (in_token_.in_string || (!token_.empty() && !is_mark)) return take_in_token(byte);
    if (!token_.empty() && !end_token()) return false;
    if (is_json_blank(byte)) return true;
    if (byte == ']' || byte == '}') return close(byte);
    may_close_ = false;
    switch (next_) {
    case expected::value: return byte != ',' && byte != ':' && begin_value(byte);
    case expected::key: return byte == '"' && take_in_token(byte);
    case expected::colon: next_ = expected::value; return byte == ':';
    case expected::comma: next_ = open_.back().is_object ? expected::key : expected::value; return byte == ',';
    }
    return false;
}

bool json_envelope::take_in_token(char byte) {
    constexpr std::size_t most_bytes = 4096;
    token_ += byte;
    in_token_.take(byte);
    if (token_.front() != '"') return token_.size() < most_bytes && byte != '\\';
    if (!in_token_.in_string) return end_token();
    // A long string is checked in parts, which end between escapes.
    if (token_.size() < most_bytes || in_token_.in_escape) return byte != '\n';
    const bool is_valid = !parser_.parse(token_ + '"', 1);
    if (is_valid) token_.resize(1);
    return is_valid || token_.size() < most_bytes + longest_escape_bytes;
}

bool json_envelope::end_token() {
    if (parser_.parse(token_, 1)) return false;
    if (std::string scratch; next_ == expected::key) {
        key_ = parser_.content(parser_.root(), scratch);
        next_ = expected::colon;
    } else {
        end_value();
    }
    token_.clear();
    return true;
}

bool json_envelope::begin_value(char byte) {
    std::size_t path_bytes = 0;
    if (!open_.empty()) {
        container& outer = open_.back();
        if (!outer.is_object) key_ = std::to_string(outer.index++);
        const bool is_step =
            outer.path_bytes != off_path && std::string_view{path_}.substr(outer.path_bytes).starts_with(key_);
        const std::size_t step_end = outer.path_bytes + key_.size();
        path_bytes = is_step && path_[step_end] == '.' ? step_end + 1 : off_path;
        if (is_step && step_end == path_.size()) {
            // A null stands for no rows.
            has_met_rows_ = has_met_rows_ || byte == '[' || byte == 'n';
            in_rows_ = byte == '[';
            if (in_rows_) return true;
        }
    }
    const bool opens = byte == '{' || byte == '[';
    if (opens ? open_.size() == max_depth_ : open_.empty()) {
        problem_ = opens ? problem::too_deep : problem::no_array;
        return false;
    }
    if (!opens) return take_in_token(byte);
    open_.push_back({byte == '{', path_bytes});
    next_ = byte == '{' ? expected::key : expected::value;
    may_close_ = true;
    return true;
}

bool json_envelope::close(char bracket) {
    if (!may_close_ || open_.back().is_object != (bracket == '}')) return false;
    open_.pop_back();
    end_value();
    if (!open_.empty() || std::exchange(has_met_rows_, false)) return true;
    problem_ = problem::no_array;
    return false;
}

void json_envelope::end_value() noexcept {
    may_close_ = !open_.empty();
    next_ = may_close_ ? expected::comma : expected::value;
}

} // namespace millrace::detail
