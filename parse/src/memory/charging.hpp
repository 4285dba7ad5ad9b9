#pragma once

#include <millrace/runtime/detail/memory_account.hpp>

#include <limits>
#include <new>

namespace millrace::detail {

/// Thrown in place of an allocation that would take a step past its limit. The flow layer turns the exception into a
/// message for the user.
struct memory_refused : std::bad_alloc {
    explicit memory_refused(bool by_budget) noexcept : by_shared_budget{by_budget} {}

    bool by_shared_budget; ///< If false, the step's own limit refused the allocation.
};

/// While a `charging` lives, the pooled_bytes that this thread allocates are charged to an account until they are
/// freed. A `charging` must not be held across a suspension.
class [[nodiscard]] charging {
public:
    static constexpr std::size_t no_limit = std::numeric_limits<std::size_t>::max();

    /// Charges no account, which suits memory that a consumer keeps.
    charging() noexcept;
    /// With a limit, the step is refused once it holds `limit_bytes` more than at its start.
    explicit charging(const std::shared_ptr<memory_account>& account, std::size_t limit_bytes = no_limit) noexcept;
    charging(const charging&) = delete;
    charging& operator=(const charging&) = delete;
    ~charging();

    /// Call this before an allocation on this thread. Throws memory_refused.
    static memory_charge take(std::size_t bytes);
    /// Call this after a release on this thread.
    static void give_back(std::size_t bytes) noexcept;

private:
    const std::shared_ptr<memory_account>* account_ = nullptr;
    std::size_t limit_bytes_ = no_limit;
    std::size_t taken_bytes_ = 0;
    charging* outer_;
};

} // namespace millrace::detail
