#include "net/read_buffer.hpp"

#include <millrace/detail/assert.hpp>
#include <millrace/io/buffered_reader.hpp>
#include <millrace/runtime/async_mutex.hpp>

#include <limits>

namespace millrace {

/// A body is a source that take() has returned. The bytes of all bodies are numbered in one sequence: `promised_` have
/// been handed out, and `passed_` have left the stream.
///
/// T1: a body touches the buffer and the stream only under `gate_`, and only while its next byte is
///     not behind `passed_`. So once the owner has caught up under that gate, both are the owner's alone.
class buffered_reader::state {
public:
    state(std::shared_ptr<detail::shared_reader> stream, std::size_t max_line_bytes) noexcept
        : stream_{std::move(stream)}, max_line_bytes_{std::min(max_line_bytes, no_limit / 2)} {}

    task<std::optional<std::string_view>> read_until(std::string delimiter, bool drops_return) {
        if (delimiter.empty()) throw usage_error{"read_until needs a delimiter"};
        if (behind_) co_await catch_up();
        const std::size_t most_held = max_line_bytes_ + delimiter.size() + (drops_return ? 1 : 0);
        std::size_t end = buffer_.held().find(delimiter);
        while (end == std::string_view::npos) {
            const std::size_t searched = buffer_.held().size();
            if (searched >= most_held || is_too_long(delimiter, drops_return)) refuse_line();
            const std::span<std::byte> room = buffer_.room();
            const auto wanted = room.first(std::min(room.size(), most_held - searched));
            const std::size_t count = co_await stream_->read_some(wanted);
            if (commit(count, wanted) == 0) {
                if (searched == 0) co_return std::nullopt;
                if (searched > max_line_bytes_) refuse_line();
                refuse_cut_line();
            }
            end = buffer_.held().find(delimiter, searched - std::min(searched, delimiter.size() - 1));
        }
        std::string_view line = buffer_.held().substr(0, end);
        if (drops_return && line.ends_with('\r')) line.remove_suffix(1);
        if (line.size() > max_line_bytes_) refuse_line();
        const bool won = co_await detail::win_races{};
        if (!won) throw cancelled{};
        buffer_.consume(end + delimiter.size());
        co_return line;
    }

    task<std::string_view> read_exactly(std::size_t count) {
        if (behind_) co_await catch_up();
        while (buffer_.held().size() < count) co_await fill(*stream_, count - buffer_.held().size());
        const bool won = co_await detail::win_races{};
        if (!won) throw cancelled{};
        const std::string_view bytes = buffer_.held().substr(0, count);
        buffer_.consume(count);
        co_return bytes;
    }

    task<void> copy_exactly(std::span<std::byte> into) {
        const std::string_view bytes = co_await read_exactly(into.size());
        std::ranges::copy(std::as_bytes(std::span{bytes}), into.begin());
    }

    task<std::size_t> read_some(std::span<std::byte> into) {
        if (behind_) co_await catch_up();
        const std::size_t count = co_await pass_on(*stream_, into);
        const bool won = co_await detail::win_races{};
        if (won) co_return count;
        buffer_.put_back(into.first(count));
        throw cancelled{};
    }

    /// Gives the number of the body's first byte.
    std::uint64_t promise(std::uint64_t& count) noexcept {
        count = std::min(count, std::numeric_limits<std::uint64_t>::max() - promised_);
        behind_ = true;
        return std::exchange(promised_, promised_ + count);
    }

    task<std::size_t> read_body(std::uint64_t& next, std::uint64_t end, std::span<std::byte> into) {
        if (next == end || into.empty()) co_return 0;
        const async_mutex::guard turn = co_await gate_.lock();
        const std::shared_ptr<detail::shared_reader> stream = share_stream();
        if (!stream) throw usage_error{"the buffered_reader that this source was taken from has been destroyed"};
        if (next < passed_) throw usage_error{"the buffered_reader that this source was taken from has read past it"};
        if (next > passed_) co_await skip_to(*stream, next);
        const std::size_t count =
            co_await pass_on(*stream, into.first(std::min<std::uint64_t>(into.size(), end - next)));
        if (count == 0) refuse_end(*stream, end - next);
        next = passed_ += count;
        co_return count;
    }

    void let_go_of_stream() noexcept {
        std::shared_ptr<detail::shared_reader> last;
        const std::lock_guard guard{stream_lock_};
        last.swap(stream_);
    }

private:
    static constexpr std::size_t no_limit = std::numeric_limits<std::size_t>::max();

    std::shared_ptr<detail::shared_reader> share_stream() noexcept {
        const std::lock_guard guard{stream_lock_};
        return stream_;
    }

    /// Whether what is held past the limit cannot be the start of the line's end.
    [[nodiscard]] bool is_too_long(std::string_view delimiter, bool drops_return) const noexcept {
        const std::string_view held = buffer_.held();
        return delimiter.size() == 1 && held.size() > max_line_bytes_ && !(drops_return && held.back() == '\r');
    }

    static std::size_t plausible(std::size_t count, std::span<std::byte> room) {
        if (count > room.size()) throw usage_error{"read_some reported more bytes than it was given room for"};
        return count;
    }

    std::size_t commit(std::size_t count, std::span<std::byte> room) {
        buffer_.commit(plausible(count, room));
        return count;
    }

    task<void> fill(detail::shared_reader& stream, std::uint64_t missing) {
        const std::span<std::byte> room = buffer_.room();
        const std::size_t count = co_await stream.read_some(room);
        if (commit(count, room) == 0) refuse_end(stream, missing);
    }

    task<std::size_t> pass_on(detail::shared_reader& stream, std::span<std::byte> into) {
        if (!buffer_.held().empty() || into.empty()) co_return buffer_.give(into);
        const std::size_t count = co_await stream.read_some(into);
        co_return plausible(count, into);
    }

    task<void> skip_to(detail::shared_reader& stream, std::uint64_t target) {
        while (passed_ < target) {
            if (buffer_.held().empty()) co_await fill(stream, target - passed_);
            const std::size_t count = std::min<std::uint64_t>(buffer_.held().size(), target - passed_);
            buffer_.consume(count);
            passed_ += count;
        }
    }

    task<void> catch_up() {
        const async_mutex::guard turn = co_await gate_.lock();
        co_await skip_to(*stream_, promised_);
        MILLRACE_ASSERT(passed_ == promised_, "T1"); // Every body is now behind, and so keeps away.
        behind_ = false;
    }

    [[noreturn]] void refuse_line() const {
        throw io_error{std::make_error_code(std::errc::message_size), stream_->name(),
                       "a line is longer than the limit of " + std::to_string(max_line_bytes_) +
                           " bytes; if that is expected, raise the buffered_reader's max_line_bytes"};
    }

    [[noreturn]] void refuse_cut_line() const {
        throw io_error{std::make_error_code(std::errc::connection_aborted), stream_->name(),
                       "the stream ended " + std::to_string(buffer_.held().size()) +
                           " bytes into a line, which may be cut off; if the last line needs no ending, take those "
                           "bytes with read_some"};
    }

    [[noreturn]] static void refuse_end(const detail::shared_reader& stream, std::uint64_t missing) {
        throw io_error{std::make_error_code(std::errc::connection_aborted), stream.name(),
                       "the stream ended " + std::to_string(missing) + (missing == 1 ? " byte" : " bytes") +
                           " short of what was expected"};
    }

    std::shared_ptr<detail::shared_reader> stream_; ///< Only the owner changes it, under `stream_lock_`.
    detail::read_buffer buffer_;
    std::size_t max_line_bytes_;
    std::uint64_t promised_ = 0;
    std::uint64_t passed_ = 0;
    async_mutex gate_;
    detail::spin_lock stream_lock_;
    bool behind_ = false;
};

buffered_reader::buffered_reader(std::shared_ptr<detail::shared_reader> stream, std::size_t max_line_bytes)
    : state_{std::make_shared<state>(std::move(stream), max_line_bytes)} {}

buffered_reader& buffered_reader::operator=(buffered_reader&& other) noexcept {
    buffered_reader taken{std::move(other)};
    state_.swap(taken.state_);
    return *this;
}

buffered_reader::~buffered_reader() {
    if (state_) state_->let_go_of_stream();
}

buffered_reader::state& buffered_reader::checked() const {
    if (!state_) throw usage_error{"this buffered_reader has been moved from"};
    return *state_;
}

task<std::optional<std::string_view>> buffered_reader::read_line() { return checked().read_until("\n", true); }

task<std::optional<std::string_view>> buffered_reader::read_until(std::string delimiter) {
    return checked().read_until(std::move(delimiter), false);
}

task<std::string_view> buffered_reader::read_exactly(std::size_t count) { return checked().read_exactly(count); }

task<void> buffered_reader::read_exactly(std::span<std::byte> into) {
    return detail::forwarding(checked().copy_exactly(into));
}

task<std::size_t> buffered_reader::read_some(std::span<std::byte> into) { return checked().read_some(into); }

std::shared_ptr<detail::shared_reader> buffered_reader::take_body(std::uint64_t count) {
    struct body final : detail::shared_reader {
        task<std::size_t> read_some(std::span<std::byte> into) override { return from->read_body(next, end, into); }
        std::shared_ptr<state> from;
        std::uint64_t next = 0;
        std::uint64_t end = 0;
    };
    auto bytes = std::make_shared<body>();
    bytes->next = checked().promise(count);
    bytes->end = bytes->next + count;
    bytes->from = state_;
    return bytes;
}

} // namespace millrace
