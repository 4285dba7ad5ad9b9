#include "formats/csv/layout/cell_kind.hpp"

#include "text/affixes.hpp"
#include "text/ascii.hpp"

namespace millrace::detail {
namespace {

/// `words` has a blank before and after each word. With `may_be_short`, three letters of a word are enough.
bool is_listed_in(std::string_view words, std::string_view text, bool may_be_short = false) noexcept {
    std::array<char, 12> wanted{' '};
    if (text.size() > wanted.size() - 2) return false;
    *std::ranges::transform(text, wanted.begin() + 1, to_lower).out = ' ';
    return words.find(wanted.data(), 0, text.size() + (may_be_short && text.size() >= 3 ? 1 : 2)) != words.npos;
}

/// Takes one mark or word that may stand between the digits of a number or a date. Returns `word` for anything else.
cell_kind take_mark_between_digits(std::string_view& text, bool follows_digit) noexcept {
    constexpr std::string_view date_words =
        " january february march april may june july august september october "
        "november december monday tuesday wednesday thursday friday saturday sunday ";
    if (const std::string_view run{text.begin(), std::ranges::find_if_not(text, is_letter)}; !run.empty()) {
        text.remove_prefix(run.size());
        if (is_listed_in(date_words, run, true) || is_listed_in(" am pm utc gmt ", run)) return cell_kind::date;
        return follows_digit && is_listed_in(" e t z ", run) ? cell_kind::number : cell_kind::word;
    }
    for (const std::string_view sign : {"€", "£", "¥", "−", "\u00A0", "\u202F"}) {
        if (take_prefix(text, sign)) return cell_kind::number;
    }
    const char mark = text.front();
    text.remove_prefix(1);
    if (std::string_view{"+-.,:/ %()$'"}.find(mark) == std::string_view::npos) return cell_kind::word;
    return follows_digit && !text.empty() && (mark == '-' || mark == '/' || mark == ':') ? cell_kind::date
                                                                                         : cell_kind::number;
}

} // namespace

cell_kind kind_of_cell(std::string_view text) noexcept {
    text = without_blanks(text);
    if (text.size() > 40) return cell_kind::word;
    if (std::ranges::none_of(text, is_digit)) {
        if (text.size() > std::string_view{"false"}.size()) return cell_kind::word;
        if (text.empty() || is_listed_in(" na n/a #n/a null nan \\n ? - -- . .. ", text)) return cell_kind::missing;
        return is_listed_in(" true false ", text) ? cell_kind::number : cell_kind::word;
    }
    cell_kind kind = cell_kind::number;
    bool has_loose_digits = false; // A blank in a number stands before three digits, unlike the one in "12 7".
    while (!text.empty()) {
        const bool follows_digit = !take_digits(text).empty();
        if (text.empty()) break;
        if (std::string_view next = text; follows_digit && take(next, ' ') && take_digits(next).size() != 3)
            has_loose_digits = true;
        const cell_kind mark = take_mark_between_digits(text, follows_digit);
        if (mark == cell_kind::word) return mark;
        kind = std::max(kind, mark);
    }
    return has_loose_digits && kind == cell_kind::number ? cell_kind::word : kind;
}

} // namespace millrace::detail
