#include "source/rotation.hpp"
#include "source/states.hpp"

#include <millrace/runtime/this_task.hpp>

#include <algorithm>

namespace millrace {
namespace detail {
namespace {

constexpr std::size_t remembered_bytes = 1024;
constexpr std::size_t longest_followed_header = std::size_t{1} << 20U;

/// The bytes of a growing file and of those that take its name, as one stream without an end.
class following_input final : public input {
public:
    explicit following_input(std::string_view label) : files_{path_from_utf8(label)} {
        call(label);
        live = true;
    }

    /// False if the path is no regular file.
    task<bool> open() {
        file_ = co_await files_.open_first();
        co_return file_ != nullptr;
    }

    task<std::size_t> read(std::uint64_t /*offset*/, std::span<std::byte> into) override {
        const std::span<char> room{reinterpret_cast<char*>(into.data()), into.size()};
        for (bool has_looked = false;;) {
            if (is_at_later_start_ && last_given_ != '\n') { // The halves of two lines are never glued.
                room[0] = '\n';
                co_return give({room.data(), 1});
            }
            if (is_at_later_start_) co_await skip_start();
            std::size_t count = 0;
            if (!is_at_later_start_) count = co_await read_at(*file_, offset_, room);
            // Checked after the read, so that no bytes from the middle of other content get through.
            if (!co_await holds_what_was_read(*file_)) {
                start_over();
            } else if (count != 0) {
                pass({room.data(), count});
                co_return give({room.data(), count});
            } else if (next_) { // The old file has been read to its end since the new one had bytes.
                co_await move_on();
                has_looked = false;
            } else if (files_.may_have_next() && !std::exchange(has_looked, true)) {
                next_ = co_await files_.open_next();
            } else {
                co_await files_.wait();
                has_looked = false;
            }
        }
    }

    void expect_header() noexcept override { has_header_ = true; }

private:
    static io_operation read_at(io_handle& from, std::uint64_t offset, std::span<char> into) noexcept {
        return {io_kind::read_at, &from, into.data(), into.size(), offset};
    }

    /// A file that was truncated may have grown past our place again, so its size would not tell.
    task<bool> holds_what_was_read(io_handle& file) const {
        std::string found(before_offset_.size(), '\0');
        for (std::size_t done = 0, count = 1; done < found.size(); done += count) {
            count = co_await read_at(file, offset_ - found.size() + done, std::span{found}.subspan(done));
            if (count == 0) co_return false;
        }
        co_return found == before_offset_;
    }

    // A longer copy that is renamed over the file, as an editor or a large append makes, goes on where that stood.
    task<void> move_on() {
        const bool is_alike = co_await holds_what_was_read(*next_);
        file_ = std::move(next_);
        if (!is_alike || !files_.was_replaced() || offset_ == 0) start_over();
    }

    void start_over() noexcept {
        offset_ = 0;
        before_offset_.clear();
        is_at_later_start_ = true;
    }

    /// Passes what starts a file but cannot stand within a stream, unless more bytes are needed to tell.
    task<void> skip_start() {
        const std::string_view header = repeated_header();
        std::string room(std::max<std::size_t>(header.size() + mark.size(), 64 << 10), '\0');
        for (;;) {
            const std::size_t count = co_await read_at(*file_, offset_, room);
            const std::string_view start{room.data(), count};
            // A writer that does not know of the truncation leaves a hole.
            if (start.starts_with('\0')) {
                if (!co_await holds_what_was_read(*file_)) co_return;
                pass(start.substr(0, start.find_first_not_of('\0')));
                co_await yield();
                continue;
            }
            const std::string_view text = without_mark(start);
            if (mark.starts_with(start) || (text.size() < header.size() && header.starts_with(text))) co_return;
            pass(start.substr(0, count - text.size() + (text.starts_with(header) ? header.size() : 0)));
            is_at_later_start_ = false;
            co_return;
        }
    }

    [[nodiscard]] std::string_view repeated_header() const noexcept {
        if (!has_header_ || !header_.ends_with('\n')) return {};
        const std::string_view line = without_mark(header_);
        return line[line.find_first_not_of(" \t")] == '{' ? "" : line; // A first record of JSON may well come again.
    }

    static std::string_view without_mark(std::string_view text) noexcept {
        return text.substr(text.starts_with(mark) ? mark.size() : 0);
    }

    void pass(std::string_view bytes) {
        offset_ += bytes.size();
        before_offset_ += bytes.substr(bytes.size() - std::min(bytes.size(), remembered_bytes));
        before_offset_.erase(0, before_offset_.size() - std::min(before_offset_.size(), remembered_bytes));
    }

    std::size_t give(std::string_view bytes) {
        if (!header_.ends_with('\n') && header_.size() < longest_followed_header)
            header_ += bytes.substr(0, std::min(bytes.find('\n'), bytes.size() - 1) + 1);
        last_given_ = bytes.back();
        return bytes.size();
    }

    static constexpr std::string_view mark = "\xEF\xBB\xBF";

    rotation files_;
    owned_handle file_;
    owned_handle next_;
    std::uint64_t offset_ = 0;
    std::string before_offset_;
    bool has_header_ = false;
    std::string header_; ///< The first line that was given.
    char last_given_ = '\n';
    bool is_at_later_start_ = false;
};

class follow_state final : public source_state {
public:
    explicit follow_state(std::string path) noexcept { name = std::move(path); }

    task<std::unique_ptr<input>> open(inflate_limits limits) override {
        auto following = std::make_unique<following_input>(name);
        if (co_await following->open()) co_return following;
        file_state stream{name}; // A pipe is followed by reading it.
        co_return co_await stream.open(limits);
    }
};

} // namespace
} // namespace detail

source source::follow(const std::filesystem::path& path) {
    return source_access::make<detail::follow_state>(detail::utf8_of(path));
}

} // namespace millrace
