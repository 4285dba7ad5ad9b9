#include <millrace/detail/natural_order.hpp>
#include <millrace/parse/text/natural_less.hpp>

namespace millrace {

bool natural_less::operator()(std::string_view a, std::string_view b) const noexcept {
    return detail::naturally_before(a, b);
}

} // namespace millrace
