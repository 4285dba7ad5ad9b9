#include <millrace/detail/printable.hpp>
#include <millrace/io/io_error.hpp>

namespace millrace {

io_error::io_error(std::error_code code, const std::filesystem::path& path, std::string_view what)
    : error{(path.empty() ? "" : detail::printable_path(path) + ": ") + std::string{what}}, code_{code},
      path_{std::make_shared<const std::filesystem::path>(path)} {}

} // namespace millrace
