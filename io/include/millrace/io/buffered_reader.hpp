#pragma once

#include <millrace/io/detail/shared_reader.hpp>
#include <millrace/io/source.hpp>

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace millrace {

class tcp_stream;
class tls_stream;
class unix_stream;

/// Reads lines, counted bytes and whole bodies from a stream, which it borrows. One read runs at a time, and the text
/// that a read returns is valid until the next read, whether on this object or on a source from take(). For each read:
///
/// Resumes:  on any worker of the awaiting task's context.
/// Lifetime: the buffered_reader and its stream must outlive the await.
/// Cancel:   takes nothing, and nor does a read that loses a when_any: what has arrived waits for the next read.
/// Throws:   io_error; what the stream threw; cancelled.
class MILLRACE_API buffered_reader {
public:
    static constexpr std::size_t default_max_line_bytes = std::size_t{64} * 1024;

    template <byte_reader Reader>
        requires(!std::same_as<Reader, buffered_reader>)
    explicit buffered_reader(Reader& stream, std::size_t max_line_bytes = default_max_line_bytes)
        : buffered_reader{hold(stream), max_line_bytes} {}
    buffered_reader(buffered_reader&&) noexcept = default;
    buffered_reader& operator=(buffered_reader&& other) noexcept;
    ~buffered_reader();

    /// The next line without its LF or CRLF, or nothing at the end. If the stream ends within a line, that is an
    /// io_error with the code `connection_aborted`, and read_some gives the rest. A line that is longer than
    /// `max_line_bytes` is an io_error with the code `message_size`, and is not read further.
    task<std::optional<std::string_view>> read_line();

    /// Works as read_line() does, with another delimiter, which must not be empty.
    task<std::optional<std::string_view>> read_until(std::string delimiter);
    task<std::optional<std::string_view>> read_until(char delimiter) { return read_until(std::string{delimiter}); }

    /// The next `count` bytes, in memory that grows as they arrive. A stream that ends sooner is an io_error.
    task<std::string_view> read_exactly(std::size_t count);
    task<void> read_exactly(std::span<std::byte> into);

    /// What is buffered, or else one read of the stream. Zero means the end.
    task<std::size_t> read_some(std::span<std::byte> into);

    /// The next `count` bytes as a source, which is read as they arrive. A stream that ends sooner is an io_error. The
    /// next read here starts after them, however many their consumer has read.
    ///
    /// A consumer that is dropped half-way may leave a cancelled read running. Millrace's streams stay open until that
    /// read ends. Before destroying any other stream, `co_await` that consumer's `close()`.
    [[nodiscard]] source take(std::uint64_t count);

private:
    class state;

    buffered_reader(std::shared_ptr<detail::shared_reader> stream, std::size_t max_line_bytes);
    [[nodiscard]] state& checked() const;
    [[nodiscard]] std::shared_ptr<detail::shared_reader> take_body(std::uint64_t count);

    template <class Reader>
    static std::shared_ptr<detail::shared_reader> hold(Reader& stream) {
        using plain = std::remove_const_t<Reader>;
        if constexpr (std::same_as<plain, tcp_stream> || std::same_as<plain, unix_stream> ||
                      std::same_as<plain, tls_stream>) {
            return stream.share();
        } else {
            struct borrowed final : detail::shared_reader {
                explicit borrowed(Reader& lent) noexcept : from{&lent} {}
                task<std::size_t> read_some(std::span<std::byte> into) override {
                    co_return co_await from->read_some(into);
                }
                Reader* from;
            };
            return std::make_shared<borrowed>(stream);
        }
    }

    std::shared_ptr<state> state_;
};

} // namespace millrace
