#include "flow/rows/discard_pages.hpp"

#include <cstdint>

#ifdef __linux__
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace millrace::detail {

void discard_pages([[maybe_unused]] std::span<char> unused) noexcept {
#ifdef __linux__
    const auto page_bytes = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(unused.data()) % page_bytes;
    if (unused.size() < skipped + page_bytes) return;
    madvise(unused.data() + skipped, (unused.size() - skipped) / page_bytes * page_bytes, MADV_DONTNEED);
#endif
}

} // namespace millrace::detail
