#pragma once

#include "support/support.hpp"

#include <millrace/io/detail/compressor.hpp>

#include <fstream>
#include <sstream>

namespace test {

/// A folder with a name of its own, removed with this object.
class source_folder {
public:
    source_folder() : path{temporary_file{""}.path.concat(".d")} { std::filesystem::create_directory(path); }
    source_folder(const source_folder&) = delete;
    source_folder& operator=(const source_folder&) = delete;
    ~source_folder() {
        std::error_code ignored;
        std::filesystem::remove_all(path, ignored);
    }

    [[nodiscard]] std::filesystem::path at(std::string_view name) const {
        return path / std::u8string{name.begin(), name.end()};
    }

    std::filesystem::path write(std::string_view name, std::string_view content = "") const {
        std::filesystem::create_directories(at(name).parent_path());
        std::ofstream{at(name), std::ios::binary} << content;
        return at(name);
    }

    [[nodiscard]] std::string read(std::string_view name) const {
        std::ostringstream content;
        content << std::ifstream{at(name), std::ios::binary}.rdbuf();
        return content.str();
    }

    [[nodiscard]] std::ptrdiff_t entry_count() const {
        return std::distance(std::filesystem::directory_iterator{path}, {});
    }

    std::filesystem::path path;
};

template <std::invocable Body>
bool fails_with(std::string_view part, Body body) {
    const std::string message = message_of<mr::error>(body);
    UNSCOPED_INFO(message);
    return mentions(message, part);
}

inline constexpr mr::detail::inflate_limits roomy_limits{std::uint64_t{1} << 27U, std::uint64_t{1} << 40U};

/// Adds the bytes of a source to `bytes`, so that what came before a failure can be seen.
inline mr::task<void> drain_source(mr::source from, mr::detail::inflate_limits limits, std::size_t step,
                                   std::string& bytes) {
    const auto opened = co_await mr::detail::open_input(std::move(from), limits);
    std::string piece(step, '\0');
    for (std::size_t count = 1; count != 0 && bytes.size() != opened->size;) {
        const std::size_t wanted = std::min<std::uint64_t>(step, opened->size.value_or(~0ULL) - bytes.size());
        count = co_await opened->read(bytes.size(), std::as_writable_bytes(std::span{piece}).first(wanted));
        bytes.append(piece, 0, count);
    }
    co_await opened->close();
}

inline std::string content_of(const mr::source& from, mr::detail::inflate_limits limits = roomy_limits,
                              std::size_t step = 100'000) {
    std::string bytes;
    context().block_on(drain_source(from, limits, step, bytes));
    return bytes;
}

/// Writes the pieces and commits, or abandons after a failure, as a writer does.
inline mr::task<void> write_pieces(mr::sink to, mr::detail::output_options options, std::vector<std::string> pieces) {
    const auto opened = co_await mr::detail::open_output(std::move(to), options);
    std::exception_ptr failure;
    try {
        for (const std::string& piece : pieces) co_await opened->write(piece);
        co_await opened->commit();
    } catch (...) {
        failure = std::current_exception();
    }
    if (!failure) co_return;
    co_await opened->abandon();
    std::rethrow_exception(failure);
}

/// `text` as a writer compresses it.
inline std::string packed(mr::compression kind, std::string_view text, std::size_t piece_bytes = 1U << 20U,
                          std::optional<int> level = {}) {
    const mr::detail::compressor packer{kind, level};
    std::string bytes;
    std::string room(packer.bound(std::min(piece_bytes, text.size())), '\0');
    for (std::size_t at = 0; at == 0 || at < text.size(); at += piece_bytes)
        bytes.append(room, 0, packer.compress(text.substr(at, piece_bytes), room));
    return bytes.append(packer.ending());
}

} // namespace test
