#pragma once

#include <millrace/export.hpp>
#include <millrace/runtime/detail/linked_list.hpp>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

namespace millrace::detail {

class memory_budget;
class scheduler;

/// What one read or write holds of its executor's `memory_bytes`. Any thread may call its members.
///
/// A charge always succeeds, since the memory is needed to finish a step. Instead a read asks before each step
/// that will allocate, and memory_budget decides whether it goes on.
class MILLRACE_API memory_account : public list_links<memory_account>,
                                    public std::enable_shared_from_this<memory_account> {
public:
    using time_point = std::chrono::steady_clock::time_point;
    enum class verdict : std::uint8_t { go_on, wait, give_up };

    explicit memory_account(scheduler& owner);
    memory_account(const memory_account&) = delete;
    memory_account& operator=(const memory_account&) = delete;
    ~memory_account();

    /// The limit of the whole budget.
    [[nodiscard]] std::size_t limit_bytes() const noexcept;
    /// What a read that starts now may plan to use, or nothing while memory is plentiful.
    [[nodiscard]] std::optional<std::size_t> scarce_bytes() const noexcept;

    /// Whether the budget has room for `bytes` more, or this account would stay within its fair share.
    [[nodiscard]] bool has_room(std::size_t bytes) noexcept;
    /// For an account without room. After `wait`, the caller asks again soon, and calls stop_waiting() in the end.
    verdict ask(std::size_t bytes, time_point now);
    void stop_waiting() noexcept;
    /// Whether the others hold the whole budget, so that this account may not go beyond its share at all.
    [[nodiscard]] bool must_give_up() const noexcept;

    /// Use this for a read whose pace is set by a peer. If the read makes no progress while others wait for its memory,
    /// `revoke` is called, under no lock, and must end the read.
    void make_revocable(std::function<void()> revoke);
    /// Progress is a delivery, or this many more bytes of input. A peer that drips bytes makes no progress.
    static constexpr std::size_t least_progress_bytes = std::size_t{256} << 10U;
    void made_progress(std::size_t bytes = least_progress_bytes) noexcept {
        progress_.fetch_add(bytes, std::memory_order_relaxed);
    }

private:
    friend memory_budget;
    friend class memory_charge;

    void add(std::size_t bytes) noexcept;
    void remove(std::size_t bytes) noexcept;
    [[nodiscard]] std::size_t held() const noexcept { return held_.load(std::memory_order_relaxed); }

    // The atomics only steer decisions that a later look corrects, so none of them orders anything.
    std::shared_ptr<memory_budget> budget_;
    std::atomic<std::size_t> held_{0};
    std::atomic<std::size_t> wanted_{0}; ///< For the step that was last asked for without room.
    std::atomic<std::uint64_t> progress_{least_progress_bytes};
    std::atomic<bool> is_revocable_{false};

    // The budget's lock guards the following members.
    std::function<void()> revoke_;
    std::uint64_t progress_seen_ = 0;
    time_point active_at_;
    bool is_waiting_ = false;
    bool is_revoked_ = false;
};

/// For an account that came through a plain pointer, which may be null.
inline std::shared_ptr<memory_account> shared_account(memory_account* account) {
    return account != nullptr ? account->shared_from_this() : nullptr;
}

/// While this object lives, its bytes count against an account. Without an account it does nothing.
class memory_charge {
public:
    memory_charge() noexcept = default;
    memory_charge(std::shared_ptr<memory_account> account, std::size_t bytes) noexcept
        : account_{std::move(account)}, bytes_{bytes} {
        if (account_) account_->add(bytes_);
    }
    memory_charge(memory_charge&&) noexcept = default;
    memory_charge& operator=(memory_charge other) noexcept {
        std::swap(account_, other.account_);
        std::swap(bytes_, other.bytes_);
        return *this;
    }
    ~memory_charge() {
        if (account_) account_->remove(bytes_);
    }

private:
    std::shared_ptr<memory_account> account_;
    std::size_t bytes_ = 0;
};

} // namespace millrace::detail
