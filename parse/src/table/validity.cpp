#include "table/validity.hpp"

#include "text/messages.hpp"
#include "text/utf8.hpp"

#include <array>

namespace millrace::detail {
namespace {

constexpr unsigned most_decimal_digits = 38;

} // namespace

void require_valid(std::span<const field> fields) {
    for (const field& each : fields) {
        if (find_invalid_utf8(each.name) != std::string_view::npos)
            throw usage_error{concat("the name ", in_quotes(each.name), " is not valid UTF-8")};
        const data_type type = each.type;
        if (type.id == type_id::decimal &&
            (type.precision < 1 || type.precision > most_decimal_digits || type.scale > type.precision)) {
            throw usage_error{concat("column ", in_quotes(each.name), " is a ", millrace::to_string(type),
                                     "; the precision is from 1 to 38, and the scale is no larger")};
        }
        require_valid(each.children);
    }
}

bool has_at_most_digits(decimal value, unsigned precision) noexcept {
    __extension__ using wide = __int128;
    static constexpr auto limits = [] {
        std::array<wide, most_decimal_digits + 1> powers{1};
        for (std::size_t digits = 1; digits < powers.size(); ++digits) powers[digits] = 10 * powers[digits - 1];
        return powers;
    }();
    const wide whole = wide{value.high} * (wide{1} << 64U) + value.low;
    return -limits[precision] < whole && whole < limits[precision];
}

} // namespace millrace::detail
