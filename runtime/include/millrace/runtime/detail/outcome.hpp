#pragma once

#include <millrace/runtime/detail/external_wait.hpp>
#include <millrace/runtime/detail/latch.hpp>
#include <millrace/runtime/result.hpp>

#include <atomic>
#include <new>
#include <optional>

// One result that several handles share: the heart of job and of completion.

namespace millrace::detail {

class MILLRACE_API outcome_base : public pooled {
public:
    outcome_base() noexcept = default;
    outcome_base(const outcome_base&) = delete;
    outcome_base& operator=(const outcome_base&) = delete;
    virtual ~outcome_base() = default;

    // An over-aligned value cannot come from the pool.
    using pooled::operator new;
    using pooled::operator delete;
    static void* operator new(std::size_t bytes, std::align_val_t alignment) {
        return ::operator new(bytes, alignment);
    }
    static void operator delete(void* memory, std::align_val_t alignment) noexcept {
        ::operator delete(memory, alignment);
    }

    void add_owner() noexcept { owners_.fetch_add(1, std::memory_order_relaxed); }
    /// Adds the second owner with a plain store. This is valid only while no other thread can see this object.
    void add_second_owner() noexcept { owners_.store(2, std::memory_order_relaxed); }
    void drop_owner() noexcept;

    /// Once ready: throws the failure, if there is one, which then counts as seen.
    void rethrow_failure() {
        if (!failure) return;
        failure_seen.store(true, std::memory_order_relaxed);
        std::rethrow_exception(failure);
    }

    latch ready;
    std::exception_ptr failure;
    std::atomic<bool> failure_seen{false};

private:
    std::atomic<std::uint32_t> owners_{1};
};

/// A counted pointer to an outcome. Unlike shared_ptr, it can be made from the object alone.
template <class Outcome>
class outcome_ptr {
public:
    outcome_ptr() noexcept = default;
    /// Takes over one count.
    explicit outcome_ptr(Outcome* counted) noexcept : outcome_{counted} {}
    outcome_ptr(const outcome_ptr& other) noexcept : outcome_{other.outcome_} {
        if (outcome_ != nullptr) outcome_->add_owner();
    }
    outcome_ptr(outcome_ptr&& other) noexcept : outcome_{std::exchange(other.outcome_, nullptr)} {}
    outcome_ptr& operator=(outcome_ptr other) noexcept {
        std::swap(outcome_, other.outcome_);
        return *this;
    }
    ~outcome_ptr() {
        if (outcome_ != nullptr) outcome_->drop_owner();
    }

    static outcome_ptr share(Outcome* outcome) noexcept {
        if (outcome != nullptr) outcome->add_owner();
        return outcome_ptr{outcome};
    }

    explicit operator bool() const noexcept { return outcome_ != nullptr; }
    [[nodiscard]] Outcome* get() const noexcept { return static_cast<Outcome*>(outcome_); }
    Outcome& operator*() const noexcept { return *get(); }
    Outcome* operator->() const noexcept { return get(); }

private:
    outcome_base* outcome_ = nullptr; ///< The base, so that a handle can be held while its value's type is incomplete.
};

template <class T>
inline constexpr bool is_taken_once = !std::copy_constructible<stored_t<T>>;

/// The value of an outcome that has succeeded.
template <class T>
struct shared_value {
    std::optional<stored_t<T>> kept;
    std::atomic<bool> taken{false};

    T take() {
        if (taken.exchange(true)) throw usage_error{"this value cannot be copied, and has been taken already"};
        if constexpr (!std::is_void_v<T>) return std::move(*kept);
    }

    T copy_or_take() {
        if constexpr (is_taken_once<T>) {
            return take();
        } else if constexpr (!std::is_void_v<T>) {
            return *kept;
        }
    }
};

/// The wait for a latch, by a task or by any other library's coroutine.
class MILLRACE_API latch_wait : public external_wait, private latch_listener {
public:
    /// With no outcome there is nothing to wait for.
    latch_wait(outcome_base* awaited, const char* action, const std::atomic<std::uint64_t>* holder,
               on_cancel policy = on_cancel::give_up) noexcept;
    latch_wait(latch_wait&& not_started) noexcept;
    virtual ~latch_wait();

    template <task_promise Promise>
    bool await_suspend(std::coroutine_handle<Promise> self) {
        waiting_task_ = &self.promise();
        return awaited_ && !awaited_->ready.is_open() && external_wait::await_suspend(self);
    }
    bool await_suspend(std::coroutine_handle<> foreign) noexcept;
    void await_resume() { end_wait(false); }

protected:
    /// Throws cancelled if the wait was cancelled, or if the wait `takes` the value and has lost a race (A1).
    void end_wait(bool takes);

private:
    void begin() override;
    void abort() noexcept override;

    outcome_ptr<outcome_base> awaited_;
    promise_base* waiting_task_ = nullptr;
    std::coroutine_handle<> foreign_;
    bool withdrawn_ = false;
};

/// Waits for `Outcome`, and gives its get().
template <class T, class Outcome>
class [[nodiscard]] outcome_wait final : public latch_wait {
public:
    outcome_wait(Outcome* outcome, const char* action, const std::atomic<std::uint64_t>* holder = nullptr) noexcept
        : latch_wait{outcome, action, holder}, outcome_{outcome} {}

    T await_resume() {
        end_wait(is_taken_once<T>);
        return Outcome::get(outcome_);
    }

private:
    Outcome* outcome_;
};

} // namespace millrace::detail
