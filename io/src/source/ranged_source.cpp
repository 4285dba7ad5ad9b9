#include "source/states.hpp"
#include "source/work_ahead.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <mutex>

namespace millrace::detail {
namespace {

// A request costs its latency and some work on both sides, which a few megabytes make small.
constexpr std::size_t least_range_bytes = std::size_t{256} << 10U;
constexpr std::size_t most_range_bytes = std::size_t{4} << 20U;
constexpr std::size_t most_ranges_held = 32;

// A look at one character is not worth a whole range.
constexpr std::size_t glance_bytes = 4;

task<void> fetch_exactly(ranged_state& from, std::uint64_t offset, std::span<std::byte> into) {
    const std::size_t count = co_await from.read_at(offset, into);
    if (count == into.size()) co_return;
    throw io_error{std::make_error_code(std::errc::io_error), path_from_utf8(from.name),
                   "the range of " + std::to_string(into.size()) + " bytes at offset " + std::to_string(offset) +
                       " came back with " + std::to_string(count) + "; the object may have changed, or its size of " +
                       std::to_string(from.size) + " bytes is wrong"};
}

/// Cuts the object into equal ranges, and serves reads from them. Once two ranges in a row are wanted, the following
/// ranges are fetched too, as many as the budget holds. A range is freed when all of it has been read.
class ranged_input final : public input {
public:
    ranged_input(std::shared_ptr<ranged_state> object, std::size_t ahead_bytes, std::shared_ptr<memory_account> account)
        : object_{std::move(object)}, account_{std::move(account)},
          range_bytes_{range_bytes_for(*object_, ahead_bytes)},
          capacity_{object_->ranges_at_once.value_or(
              std::clamp<std::size_t>(ahead_bytes / range_bytes_, 2, most_ranges_held))},
          end_{object_->size} {
        call(object_->name);
        size = stored_size = object_->size;
        repeatable = true;
    }

    task<std::size_t> read(std::uint64_t offset, std::span<std::byte> into) override {
        for (std::span<std::byte> rest = into; !rest.empty();) {
            const std::size_t skipped = offset % range_bytes_;
            const std::span<std::byte> part = rest.first(std::min(rest.size(), range_bytes_ - skipped));
            const fetch wanted = claim(offset, part.size(), into.size() <= glance_bytes);
            if (wanted.range) {
                (co_await wanted.arrival).value();
                std::ranges::copy(wanted.range->bytes.subspan(skipped, part.size()), part.begin());
            } else {
                co_await fetch_exactly(*object_, offset, part);
            }
            offset += part.size();
            rest = rest.subspan(part.size());
        }
        co_return into.size();
    }

    void stop_at(std::uint64_t end) noexcept override {
        const std::lock_guard lock{mutex_};
        end_ = std::min(end, object_->size);
    }

    void abandon() noexcept override { ahead_.cancel(); }
    task<void> close() override { return ahead_.close(); }

private:
    struct range_buffer {
        scratch_bytes memory;
        std::span<std::byte> bytes;
        memory_charge held;
    };

    struct fetch {
        fetch() noexcept {} // NOLINT(modernize-use-equals-default): no aggregate, for g++ 12

        std::shared_ptr<range_buffer> range;
        job<result<void>> arrival;
        std::size_t claimed_bytes = 0;
    };

    /// Small enough that a small object or a small budget still has many ranges under way.
    static std::size_t range_bytes_for(const ranged_state& object, std::size_t ahead_bytes) noexcept {
        if (object.range_bytes) return *object.range_bytes;
        const std::size_t suits_object =
            std::clamp<std::uint64_t>(object.size / most_ranges_held, least_range_bytes, most_range_bytes);
        return std::bit_floor(std::clamp<std::size_t>(ahead_bytes / 8, 4096, suits_object));
    }

    /// Returns the range in which the caller will read `bytes` at `offset`, or nothing for a glance at a range that is
    /// not held.
    fetch claim(std::uint64_t offset, std::size_t bytes, bool is_glance) {
        const std::uint64_t index = offset / range_bytes_;
        const std::lock_guard lock{mutex_};
        const bool is_held = held_.contains(index);
        if (is_glance && !is_held && index != 0) return {};
        if (!is_held || index == next_) {
            in_sequence_ = index == next_ && index != 0;
            next_ = index + 1;
        }
        std::erase_if(held_, [&](const auto& each) { return is_far(each.first, index); });
        fetch& entry = hold(index);
        fetch wanted = entry;
        if (offset == 0) entry.claimed_bytes = 0; // The first bytes are read twice: to see what they are, and as text.
        entry.claimed_bytes += bytes;
        if (entry.claimed_bytes >= entry.range->bytes.size()) held_.erase(index);
        while (in_sequence_ && held_.size() < capacity_ && !is_far(next_, index) && next_ * range_bytes_ < end_ &&
               (!account_ || account_->has_room(range_bytes_)))
            hold(next_++);
        return wanted;
    }

    [[nodiscard]] bool is_far(std::uint64_t a, std::uint64_t b) const noexcept {
        return std::max(a, b) - std::min(a, b) >= capacity_;
    }

    fetch& hold(std::uint64_t index) {
        if (const auto found = held_.find(index); found != held_.end()) return found->second;
        const std::uint64_t offset = index * range_bytes_;
        fetch started;
        started.range = std::make_shared<range_buffer>();
        started.range->bytes = started.range->memory.reset(std::min<std::uint64_t>(range_bytes_, *size - offset));
        started.range->held = {account_, started.range->bytes.size()};
        started.arrival = ahead_.start(fill(object_, offset, started.range));
        return held_.emplace(index, std::move(started)).first->second;
    }

    static task<void> fill(std::shared_ptr<ranged_state> object, std::uint64_t offset,
                           std::shared_ptr<range_buffer> range) {
        co_await fetch_exactly(*object, offset, range->bytes);
    }

    std::shared_ptr<ranged_state> object_;
    std::shared_ptr<memory_account> account_;
    std::size_t range_bytes_;
    std::size_t capacity_;
    work_ahead ahead_;

    std::mutex mutex_;
    std::map<std::uint64_t, fetch> held_;
    std::uint64_t next_ = 0; ///< The first range that the present run of reads has not asked for.
    std::uint64_t end_;
    bool in_sequence_ = false;
};

} // namespace

task<std::unique_ptr<input>> ranged_state::open(inflate_limits limits) {
    co_return std::make_unique<ranged_input>(shared_from_this(), limits.ahead_bytes, shared_account(limits.account));
}

source paced_source(source fresh, std::size_t range_bytes, std::size_t ranges_at_once) {
    auto* const object = source_access::as<ranged_state>(fresh);
    if (object == nullptr) throw usage_error{"only a ranged source is read by ranges"};
    if (range_bytes != 0) object->range_bytes = range_bytes;
    if (ranges_at_once != 0) object->ranges_at_once = ranges_at_once;
    return fresh;
}

} // namespace millrace::detail
