#include "codec/inflate.hpp"

#include <millrace/io/io_error.hpp>
#include <millrace/runtime/this_task.hpp>

#include <algorithm>
#include <vector>

namespace millrace::detail {
namespace {

/// Reads an input in sequence, starting with bytes that were taken from it to look at.
class peeked_input : public input {
public:
    peeked_input(std::unique_ptr<input> stored, std::string peeked, bool ended)
        : stored_{std::move(stored)}, peeked_{std::move(peeked)}, ended_{ended} {
        describe_as(*stored_);
    }

    task<std::size_t> read(std::uint64_t offset, std::span<std::byte> into) override {
        if (offset < peeked_.size()) {
            co_return peeked_.copy(reinterpret_cast<char*>(into.data()), into.size(), offset);
        }
        if (stored_->size) into = into.first(std::min<std::uint64_t>(into.size(), *stored_->size - offset));
        if (ended_ || into.empty()) co_return 0;
        co_return co_await stored_->read(offset, into);
    }

    void abandon() noexcept override { stored_->abandon(); }
    task<void> close() override { return stored_->close(); }

private:
    std::unique_ptr<input> stored_;
    std::string peeked_;
    bool ended_;
};

class inflating_input final : public input {
public:
    inflating_input(std::unique_ptr<input> stored, std::string format, std::unique_ptr<codec> inflater,
                    inflate_limits limits)
        : stored_{std::move(stored)}, format_{std::move(format)}, codec_{std::move(inflater)},
          most_bytes_{limits.inflated_bytes},
          limit_name_{limits.names_flags ? "--max-inflated-bytes" : "max_inflated_bytes"} {
        describe_as(*stored_);
        compressed = true;
        if (!codec_)
            refuse("the input is " + format_ + ", and this build of Millrace has no " + format_ +
                   " support; inflate it first, or rebuild with -D" + format_ + "=enabled");
    }

    // What was inflated before a fault is handed out first, so that its rows are delivered.
    task<std::size_t> read(std::uint64_t offset, std::span<std::byte> into) override {
        if (into.size() > most_bytes_ - offset) into = into.first(std::max<std::uint64_t>(most_bytes_ - offset, 1));
        std::span<std::byte> room = into;
        while (fault_.empty()) {
            fault_ = codec_->inflate(unread_, room);
            if (room.empty() || !fault_.empty()) break;
            if (!unread_.empty()) continue;
            if (room.size() != into.size() && !stored_size) break; // A stream may keep us waiting.
            if (!ended_) {
                if (room.size() == into.size()) co_await yield(); // Empty members could go on for long.
                const std::size_t count = co_await stored_->read(taken_.load(std::memory_order_relaxed), buffer_);
                taken_.fetch_add(count, std::memory_order_relaxed);
                unread_ = std::span{buffer_}.first(count);
                ended_ = count == 0;
            }
            if (ended_ && codec_->at_member_end()) break;
            if (ended_) fault_ = "is truncated: it ends in the middle of a member";
        }
        const std::size_t count = into.size() - room.size();
        if (count > most_bytes_ - offset)
            refuse("the input inflates to more than " + std::to_string(most_bytes_) + " bytes; raise " + limit_name_ +
                   " to read it");
        if (count == 0 && !fault_.empty()) refuse("the " + format_ + " stream " + fault_);
        co_return count;
    }

    void abandon() noexcept override { stored_->abandon(); }
    task<void> close() override { return stored_->close(); }
    [[nodiscard]] std::uint64_t stored_position(std::uint64_t /*delivered*/) const noexcept override {
        return taken_.load(std::memory_order_relaxed);
    }

private:
    [[noreturn]] void refuse(const std::string& why) const {
        throw io_error{std::make_error_code(std::errc::bad_message), std::u8string{name.begin(), name.end()}, why};
    }

    std::unique_ptr<input> stored_;
    std::string format_;
    std::unique_ptr<codec> codec_;
    std::uint64_t most_bytes_;
    const char* limit_name_;
    std::vector<std::byte> buffer_ = std::vector<std::byte>(std::size_t{128} * 1024);
    std::span<std::byte> unread_;
    std::atomic<std::uint64_t> taken_{0};
    std::string fault_;
    bool ended_ = false;
};

constexpr std::size_t magic_bytes = 4;

bool is_gzip(std::string_view start) noexcept { return start.starts_with("\x1F\x8B\x08"); }

// A frame, or one of the sixteen skippable frames, which pzstd writes first.
bool is_zstd(std::string_view start) noexcept {
    return start == "\x28\xB5\x2F\xFD" ||
           (start.size() == magic_bytes && start.ends_with("\x2A\x4D\x18") && (start[0] & 0xF0) == 0x50);
}

} // namespace

task<std::unique_ptr<input>> inflate_if_compressed(std::unique_ptr<input> stored, inflate_limits limits) {
    std::string start(std::min<std::uint64_t>(magic_bytes, stored->size.value_or(magic_bytes)), '\0');
    std::size_t done = 0;
    while (done < start.size()) {
        const std::size_t count = co_await stored->read(done, std::as_writable_bytes(std::span{start}).subspan(done));
        if (count == 0) break;
        done += count;
    }
    start.resize(done);
    const bool gzip = is_gzip(start);
    const bool zstd = is_zstd(start);
    if (stored->size && !gzip && !zstd) co_return stored;
    auto whole = std::make_unique<peeked_input>(std::move(stored), std::move(start), done < magic_bytes);
    if (!gzip && !zstd) co_return whole;
    auto inflater = gzip ? make_gzip_codec() : make_zstd_codec(limits);
    co_return std::make_unique<inflating_input>(std::move(whole), gzip ? "gzip" : "zstd", std::move(inflater), limits);
}

} // namespace millrace::detail
