#include <millrace/io/buffered_reader.hpp>

namespace millrace {

source buffered_reader::take(std::uint64_t count) {
    struct body {
        [[nodiscard]] task<std::size_t> read_some(std::span<std::byte> into) const { return bytes->read_some(into); }
        std::shared_ptr<detail::shared_reader> bytes;
    };
    const body taken{take_body(count)};
    return source::stream(taken);
}

} // namespace millrace
