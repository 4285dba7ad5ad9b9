#include "formats/preview.hpp"

#include "text/lines.hpp"

namespace millrace::detail {

std::optional<text_prefix> preview::look(std::uint64_t lines, std::size_t bytes) {
    walk_ = {lines, bytes};
    if (wants_more()) return std::nullopt;
    const std::string_view text = rest_.text.view().substr(0, walk_.bytes);
    if (walk_.has_arrived()) return text_prefix{text, origin_, false, {}, nullptr};
    return text_prefix{text, origin_, true, rest_.undecodable, rest_.failure};
}

bool preview::wants_more() noexcept {
    walk_.bytes += pass_lines(rest_.text.view().substr(0, walk_.most_bytes).substr(walk_.bytes), walk_.lines_left);
    return !walk_.has_arrived() && !rest_.last;
}

void preview::skip(std::size_t bytes) noexcept {
    const std::string_view skipped = rest_.text.view().substr(0, bytes);
    origin_.at.line += count_lines(skipped);
    origin_.at.offset += skipped.size();
    if (!skipped.empty()) origin_.byte_before = skipped.back();
    rest_.text.drop_front(skipped.size());
    walk_ = {};
}

bool preview::skip_lines(std::uint64_t lines) {
    constexpr std::size_t step_bytes = std::size_t{256} << 10U;
    while (origin_.at.line <= lines) {
        const auto start = look(lines - (origin_.at.line - 1), step_bytes);
        if (!start) return false;
        skip(start->text.size());
        if (start->whole) break;
    }
    return true;
}

void preview::add(chunk piece) {
    text_buffer& text = rest_.text;
    if (text.size() == 0) { // Most inputs are planned from their first chunk, which is then never copied.
        text = std::move(piece.text);
        text.base()[text.begin() - 1] = origin_.byte_before;
    } else {
        if (text.begin() > text.size() + piece.text.size()) { // What has been skipped must not pile up.
            text_buffer kept{0, text.size() + piece.text.size(), origin_.byte_before};
            kept.append(text.view());
            text = std::move(kept);
        }
        text.append(piece.text.view());
    }
    static_cast<text_end&>(rest_) = std::move(piece);
}

void preview::jump_to(text_origin elsewhere) noexcept {
    origin_ = elsewhere;
    rest_.text.clear(elsewhere.byte_before);
    static_cast<text_end&>(rest_) = {};
    walk_ = {};
}

} // namespace millrace::detail
