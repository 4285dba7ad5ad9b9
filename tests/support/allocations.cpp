#include "support/allocations.hpp"

#include <atomic>
#include <cstdlib>
#include <new>

namespace {

constexpr auto never = static_cast<std::size_t>(-1);
// Relaxed, so that they order nothing which ThreadSanitizer should see unordered.
std::atomic<std::size_t> calls{0};
std::atomic<std::size_t> failing_call{never};
std::atomic<bool> keeps_failing{false};
std::atomic<std::ptrdiff_t> unfreed{0};

bool next_call_fails() noexcept {
    const std::size_t call = calls.fetch_add(1, std::memory_order_relaxed);
    const std::size_t first = failing_call.load(std::memory_order_relaxed);
    return call == first || (call > first && keeps_failing.load(std::memory_order_relaxed));
}

} // namespace

void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
    if (next_call_fails()) return nullptr;
    void* memory = std::malloc(bytes == 0 ? 1 : bytes);
    if (memory != nullptr) unfreed.fetch_add(1, std::memory_order_relaxed);
    return memory;
}

void* operator new(std::size_t bytes) {
    if (void* memory = operator new(bytes, std::nothrow)) return memory;
    throw std::bad_alloc{};
}

[[gnu::noinline]] void operator delete(void* memory) noexcept {
    if (memory != nullptr) unfreed.fetch_sub(1, std::memory_order_relaxed);
    std::free(memory);
}

void operator delete(void* memory, std::size_t /*bytes*/) noexcept { operator delete(memory); }

namespace test {

allocations::allocations(std::size_t fails_at, failing how) noexcept {
    calls = 0;
    keeps_failing = how == from_then_on;
    failing_call = fails_at;
}

allocations::~allocations() { failing_call = never; }

std::size_t allocations::count() const noexcept { return calls; }

std::ptrdiff_t allocations::live() noexcept { return unfreed; }

} // namespace test
