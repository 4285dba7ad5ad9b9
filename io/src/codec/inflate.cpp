#include "codec/inflate.hpp"

#include "codec/parallel_inflater.hpp"
#include "codec/peeked_input.hpp"
#include "source/paths.hpp"

#include <millrace/runtime/this_task.hpp>

#include <algorithm>
#include <vector>

namespace millrace::detail {
namespace {

// Deflate cannot pass 1,032 to 1, and real tables stay under 100 to 1 in every format.
constexpr std::uint64_t always_inflated_bytes = std::uint64_t{1} << 30U;
constexpr std::uint64_t most_inflation = 1000;

class inflating_input final : public input {
public:
    inflating_input(std::unique_ptr<input> stored, const codec_format& format, inflate_limits limits)
        : stored_{std::move(stored)}, format_{format}, limits_{limits}, account_{shared_account(limits.account)},
          codec_{format.make_codec(limits)}, parallel_{parallel_inflater::make(stored_, format, limits)},
          buffer_(std::min<std::uint64_t>(stored_->size.value_or(step_bytes), step_bytes)) {
        describe_as(*stored_);
        compressed = true;
    }

    // The lanes share the stored input and may outlive this object, but the memory that the stored input borrows may
    // not.
    ~inflating_input() override {
        if (parallel_) inflating_input::abandon();
    }

    task<std::size_t> read(std::uint64_t offset, std::span<std::byte> into) override {
        if (const std::uint64_t allowed = limit() - offset; into.size() > allowed)
            into = into.first(std::max<std::uint64_t>(allowed, 1));
        std::size_t count = 0;
        if (parallel_ && !parallel_->has_ended()) {
            count = co_await parallel_->read(into);
            taken_ = parallel_->member_offset();
            repeated_bytes_ = parallel_->member_text_read();
            reach(parallel_->stored_position());
        }
        if (count == 0 && repeated_bytes_ != 0) co_await pass_repeated_text();
        if (count == 0) count = co_await inflate_serially(into);
        held_ = {account_, static_cast<std::size_t>(buffer_.size() + codec_->held_bytes(offset + count))};
        if (count > limit() - offset) refuse_inflated_size(path, limits_);
        co_return count;
    }

    void abandon() noexcept override {
        if (parallel_) parallel_->stop();
        stored_->abandon();
    }

    task<void> close() override {
        if (parallel_) co_await parallel_->close();
        co_await stored_->close();
    }

    [[nodiscard]] std::uint64_t stored_position(std::uint64_t /*delivered*/) const noexcept override {
        return stored_->stored_position(reached_.load(std::memory_order_relaxed));
    }

private:
    static constexpr std::size_t step_bytes = std::size_t{128} << 10U;

    [[nodiscard]] std::uint64_t limit() const noexcept {
        return most_inflated_bytes(limits_, stored_position(0), archive_members);
    }

    [[nodiscard]] bool lacks_closing_member() const noexcept {
        return parallel_ && !has_serial_text_ ? parallel_->lacks_closing_member() : codec_->lacks_closing_member();
    }

    void reach(std::uint64_t position) noexcept {
        reached_.store(std::max(position, reached_.load(std::memory_order_relaxed)), std::memory_order_relaxed);
    }

    /// Skips text that would be repeated. The parallel inflater has ended within a member, so the start of that
    /// member's text has been delivered.
    task<void> pass_repeated_text() {
        std::vector<std::byte> dropped(step_bytes);
        while (repeated_bytes_ != 0) {
            const auto wanted = static_cast<std::size_t>(std::min<std::uint64_t>(repeated_bytes_, dropped.size()));
            const std::size_t count = co_await inflate_serially(std::span{dropped}.first(wanted));
            if (count == 0) refuse_content(path, "the input changed while it was being inflated");
            repeated_bytes_ -= count;
            co_await yield();
        }
    }

    // What was inflated before a fault is handed out first, so that its rows are delivered.
    task<std::size_t> inflate_serially(std::span<std::byte> into) {
        std::span<std::byte> room = into;
        while (fault_.empty()) {
            has_serial_text_ =
                has_serial_text_ || std::ranges::any_of(unread_, [](std::byte each) { return each != std::byte{0}; });
            fault_ = codec_->inflate(unread_, room);
            if (room.empty() || !fault_.empty()) break;
            if (!unread_.empty()) continue;
            if (room.size() != into.size() && !stored_->size) break; // A stream may keep us waiting, or fail.
            if (!ended_) {
                if (room.size() == into.size()) co_await yield(); // A run of empty members may be long.
                const std::size_t count = co_await read_on(*stored_, taken_, buffer_);
                reach(taken_ += count);
                unread_ = std::span{buffer_}.first(count);
                ended_ = count == 0;
            }
            if (!ended_) continue;
            if (!codec_->at_member_end()) {
                fault_ = "is truncated: it ends in the middle of a member";
            } else if (lacks_closing_member()) {
                fault_ = "is truncated: it is BGZF, and its closing block is missing";
            }
            break;
        }
        if (room.size() == into.size() && !fault_.empty())
            refuse_content(path, "the " + std::string{format_.name} + " stream " + fault_);
        co_return into.size() - room.size();
    }

    std::shared_ptr<input> stored_;
    const codec_format& format_;
    inflate_limits limits_;
    std::shared_ptr<memory_account> account_;
    memory_charge held_;
    std::unique_ptr<codec> codec_;
    std::shared_ptr<parallel_inflater> parallel_; ///< Runs first, and leaves the rest to `codec_`.
    std::vector<std::byte> buffer_;
    std::span<std::byte> unread_;
    std::uint64_t taken_ = 0;               ///< Where the serial inflater reads on.
    std::atomic<std::uint64_t> reached_{0}; ///< The furthest that either inflater has read.
    std::uint64_t repeated_bytes_ = 0;
    std::string fault_;
    bool has_serial_text_ = false; ///< Whether `codec_` has been given more than padding.
    bool ended_ = false;
};

} // namespace

std::unique_ptr<input> inflated(std::unique_ptr<input> stored, const codec_format& format, inflate_limits limits) {
    if (format.make_codec == nullptr) refuse_unsupported(stored->path, format.name);
    return std::make_unique<inflating_input>(std::move(stored), format, limits);
}

std::uint64_t most_inflated_bytes(const inflate_limits& limits, std::uint64_t stored_bytes,
                                  std::size_t members) noexcept {
    if (limits.inflated_bytes != 0) return limits.inflated_bytes;
    return std::max(always_inflated_bytes / members, most_inflation * stored_bytes);
}

void refuse_inflated_size(std::string_view path, const inflate_limits& limits) {
    const std::string limit = limits.inflated_bytes != 0 ? std::to_string(limits.inflated_bytes) + " bytes"
                                                         : std::to_string(most_inflation) + " times its size";
    refuse_content(path, "the input inflates to more than " + limit + "; raise " +
                             option_wording::current().name(option_group::reading, "max_inflated_bytes") +
                             " to read it");
}

void refuse_unsupported(std::string_view path, const std::string& format) {
    refuse_content(path, "the input is " + format + ", and " + missing_support(format) + "; inflate it first, or " +
                             rebuild_advice(format));
}

} // namespace millrace::detail
