#include "formats/encoder_values.hpp"

#include <millrace/detail/printable.hpp>
#include <millrace/parse/text/escape.hpp>

namespace millrace {

std::string escape_for_terminal(std::string_view text, std::size_t most_characters) {
    return detail::printable(text, most_characters);
}

std::string json_string(std::string_view text) { return detail::as_json(text); }

} // namespace millrace
