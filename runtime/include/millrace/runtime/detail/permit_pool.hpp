#pragma once

#include <millrace/runtime/detail/monitor.hpp>
#include <millrace/runtime/this_task.hpp>

#include <algorithm>
#include <optional>

namespace millrace::detail {

/// Permits that tasks wait for in order. A semaphore has any number and a mutex has one. A shared mutex has very many,
/// of which a reader takes one and a writer takes all.
class permit_pool {
public:
    static constexpr std::uint64_t most = (std::uint64_t{1} << 62U) - 1;

    /// What one task takes. If it is exclusive, dumps name its job as the holder.
    struct share {
        permit_pool* pool;
        std::uint64_t count;
        bool exclusive;
    };

    /// Waits for a share, and gives a `Guard` for it unless that is void.
    template <class Guard>
    class taking {
    public:
        explicit taking(share wanted) noexcept : wanted_{wanted} {}

        MILLRACE_HOT bool operator()(word_access access) const noexcept { return wanted_.pool->take(access, wanted_); }
        // The holder is named once its task runs again, since only then is its job the running job.
        MILLRACE_HOT Guard result() const noexcept { // NOLINT(modernize-use-nodiscard): it may be void
            if (wanted_.exclusive) wanted_.pool->holder_.store(running_job_id(), std::memory_order_relaxed);
            if constexpr (!std::is_void_v<Guard>) return Guard{wanted_};
        }

    private:
        share wanted_;
    };

    permit_pool(std::uint64_t count, const char* purpose) noexcept
        : free_{std::min(count, most) * one}, monitor_{purpose, nullptr, &holder_, {&free_}} {}

    template <class Guard>
    wait_operation<taking<Guard>> wait_for(std::uint64_t count, bool exclusive,
                                           on_cancel policy = on_cancel::give_up) noexcept {
        return monitor_.until(taking<Guard>{{this, count, exclusive}}, wait_line::first, policy);
    }

    /// It never overtakes a task that waits.
    [[nodiscard]] bool try_take(std::uint64_t count) noexcept {
        return monitor_.try_now([&](word_access access) {
            return (access == word_access::lock_free || !monitor_.has_waiters()) && take(access, {this, count, false});
        });
    }
    template <class Guard>
    [[nodiscard]] std::optional<Guard> try_guard(std::uint64_t count, bool exclusive) noexcept {
        if (!try_take(count)) return std::nullopt;
        return taking<Guard>{{this, count, exclusive}}.result();
    }

    /// Permits beyond `most` are dropped.
    MILLRACE_HOT void give(std::uint64_t count, bool exclusive) noexcept {
        if (exclusive) holder_.store(0, std::memory_order_relaxed);
        const auto add = [added = std::min(count, most) * one](std::uint64_t& free) {
            free = std::min(free + added, most * one);
            return true;
        };
        monitor_.try_now([&](word_access access) { return free_.update(access, add); });
    }

private:
    static constexpr std::uint64_t one = 2; ///< The lowest bit of the word is its gate.

    MILLRACE_HOT bool take(word_access access, const share& wanted) noexcept {
        return free_.update(access, [taken = wanted.count * one](std::uint64_t& free) {
            return std::exchange(free, free - taken) >= taken;
        });
    }

    gated_word free_;
    std::atomic<std::uint64_t> holder_{0};
    monitor monitor_;
};

/// Gives its share back when it is destroyed, on any thread.
class permit_guard {
public:
    explicit permit_guard(permit_pool::share taken) noexcept : share_{taken} {}
    permit_guard(permit_guard&& other) noexcept : share_{std::exchange(other.share_, {})} {}
    permit_guard& operator=(permit_guard&& other) noexcept {
        permit_guard taken{std::move(other)};
        std::swap(share_, taken.share_);
        return *this;
    }
    MILLRACE_HOT ~permit_guard() { give_back(); }

protected:
    MILLRACE_HOT void give_back() noexcept {
        if (permit_pool* const pool = std::exchange(share_.pool, nullptr)) pool->give(share_.count, share_.exclusive);
    }
    /// Returns null once the share has been given back.
    [[nodiscard]] permit_pool* pool() const noexcept { return share_.pool; }

private:
    permit_pool::share share_;
};

} // namespace millrace::detail
