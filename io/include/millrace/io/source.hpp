#pragma once

#include <millrace/io/detail/input.hpp>
#include <millrace/io/io_error.hpp>
#include <millrace/runtime/moved.hpp>

#include <filesystem>
#include <memory>
#include <ranges>
#include <string_view>

namespace millrace {

/// Gives bytes in sequence: one read_some at a time, and zero at a clean end.
template <class Reader>
concept byte_reader = requires(Reader& reader, std::span<std::byte> into) {
    { reader.read_some(into) } -> awaitable;
};

/// A string, vector, span or view of bytes.
template <class Bytes>
concept contiguous_bytes = std::ranges::contiguous_range<Bytes> && sizeof(std::ranges::range_value_t<Bytes>) == 1 &&
                           !std::is_array_v<std::remove_reference_t<Bytes>>;

/// Where a reader gets its bytes. gzip and zstd are recognised by their first bytes and inflated.
/// Nothing is opened until a reader starts. Copies are cheap and refer to the same thing.
class MILLRACE_API source {
public:
    source(std::filesystem::path path);
    template <std::convertible_to<std::filesystem::path> Path>
        requires(!std::same_as<Path, std::filesystem::path>)
    source(const Path& path) : source{std::filesystem::path{path}} {}

    /// Keeps `bytes`, and reads from them.
    static source memory(std::string bytes) { return owning(std::move(bytes)); }
    template <contiguous_bytes Bytes>
        requires(!std::ranges::borrowed_range<Bytes>)
    static source memory(Bytes bytes) {
        return owning(std::move(bytes));
    }

    /// Reads from memory that must stay unchanged until the reader has ended or been dropped.
    static source borrow(std::string_view bytes) { return in_memory(std::as_bytes(std::span{bytes}), nullptr); }
    template <contiguous_bytes Bytes>
        requires std::ranges::borrowed_range<Bytes>
    static source borrow(Bytes&& bytes) {
        return in_memory(std::as_bytes(std::span{bytes}), nullptr);
    }

    /// Reads a pipe, a terminal or anything else, from where it stands; 0 is standard input.
    /// The source uses a duplicate of the descriptor, and the caller still closes its own.
    static source descriptor(int number);

    /// Keeps `reader`, and reads from it once. After a reader that used it is dropped half-way, a
    /// cancelled read_some may still be running: `co_await close()` waits for that.
    template <class Reader>
        requires byte_reader<detail::argument_t<Reader>>
    static source stream(Reader&& reader) {
        using stored = detail::argument_t<Reader>;
        struct state final : detail::stream_state {
            explicit state(stored from) : kept{std::move(from)} {}
            task<std::size_t> read_some(std::span<std::byte> into) override { co_return co_await kept.read_some(into); }
            stored kept;
        };
        return source{std::shared_ptr<detail::source_state>{
            std::make_shared<state>(detail::accept(std::forward<Reader>(reader)))}};
    }

private:
    friend struct source_access;
    explicit source(std::shared_ptr<detail::source_state> state) noexcept : state_{std::move(state)} {}

    template <contiguous_bytes Bytes>
    static source owning(Bytes bytes) {
        const auto owner = std::make_shared<const Bytes>(std::move(bytes));
        return in_memory(std::as_bytes(std::span{*owner}), owner);
    }
    static source in_memory(std::span<const std::byte> bytes, std::shared_ptr<const void> owner);

    std::shared_ptr<detail::source_state> state_;
};

namespace detail {

/// Opens a source, and puts an inflater in front of it if it is compressed.
MILLRACE_API task<std::unique_ptr<input>> open_input(source from, inflate_limits limits);

} // namespace detail
} // namespace millrace
