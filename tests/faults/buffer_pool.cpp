#include "memory/pooled_bytes.hpp"
#include "support/support.hpp"

#include <sys/mman.h>
#include <unistd.h>

namespace {

using mr::detail::pooled_bytes;

constexpr std::size_t mebibyte = std::size_t{1} << 20U;
constexpr std::size_t pool_bytes = 64 * mebibyte; // As docs/guarantees.md states it.

std::vector<pooled_bytes> filled_buffers(std::size_t count, std::size_t bytes) {
    std::vector<pooled_bytes> buffers(count);
    for (pooled_bytes& buffer : buffers) {
        buffer = pooled_bytes{bytes};
        std::fill_n(buffer.data(), bytes, 'x');
    }
    return buffers;
}

[[maybe_unused]] bool is_resident(char* byte) {
    const auto page_bytes = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    unsigned char state = 0;
    return mincore(byte - reinterpret_cast<std::uintptr_t>(byte) % page_bytes, 1, &state) == 0 && (state & 1U) != 0;
}

} // namespace

#ifndef MILLRACE_ASAN
TEST_CASE("chunk buffers that the pool cannot keep go back to the kernel") {
    constexpr std::size_t bytes = mebibyte / 16;
    constexpr std::size_t freed = pool_bytes / bytes * 3 / 2;
    std::vector<pooled_bytes> buffers = filled_buffers(2 * freed, bytes);
    std::vector<char*> middles(freed);
    // Every other one, which would leave holes that a heap cannot return.
    for (std::size_t at = 0; at < freed; ++at) middles[at] = std::exchange(buffers[2 * at], {}).data() + bytes / 2;
    const auto resident = static_cast<std::size_t>(std::ranges::count_if(middles, is_resident));
    CHECK(resident * bytes <= pool_bytes);
}
#endif

TEST_CASE("a pool that is full of one size still recycles another") {
    filled_buffers(pool_bytes / mebibyte, mebibyte);
    const char* const used = filled_buffers(1, 16 * mebibyte).front().data();
    const pooled_bytes again{16 * mebibyte};
    REQUIRE(static_cast<const void*>(again.data()) == static_cast<const void*>(used));
    CHECK(again.data()[mebibyte] == 'x'); // A fresh mapping at the same address would hold zeros.
}
