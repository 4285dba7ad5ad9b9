#include "text/ascii.hpp"

#include <millrace/parse/text/natural_less.hpp>
#include <millrace/parse/text/strip.hpp>

namespace millrace {

bool natural_less::operator()(std::string_view a, std::string_view b) const noexcept {
    const bool by_bytes = a < b;
    while (!a.empty() && !b.empty()) {
        if (detail::is_digit(a[0]) && detail::is_digit(b[0])) {
            const std::string_view x = strip_left(detail::take_digits(a), "0");
            const std::string_view y = strip_left(detail::take_digits(b), "0");
            if (x != y) return x.size() != y.size() ? x.size() < y.size() : x < y;
        } else if (a[0] != b[0]) {
            return a < b;
        } else {
            a.remove_prefix(1);
            b.remove_prefix(1);
        }
    }
    return a.empty() && b.empty() ? by_bytes : a.empty();
}

} // namespace millrace
