#include "memory/column_arena.hpp"

#include "memory/pooled_bytes.hpp"

#include <millrace/detail/compiler.hpp>

#include <array>
#include <cstdint>
#include <mutex>
#include <new>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace millrace::detail {
namespace {

constexpr std::size_t huge_page_bytes = std::size_t{2} << 20U;

std::size_t round_up(std::size_t bytes, std::size_t step) noexcept { return (bytes + step - 1) / step * step; }

std::shared_ptr<char> from_heap(std::size_t bytes) {
    return {static_cast<char*>(::operator new(bytes)), [](char* memory) { ::operator delete(memory); }};
}

constexpr std::size_t usual_slab_bytes = 8 * huge_page_bytes;

#ifdef __linux__

/// Slabs of tables that are gone. A fresh page must be zeroed and, in a virtual machine, often faulted
/// in twice, which can cost as much as parsing. The kernel takes these back whenever it needs them.
struct spare_slabs {
    std::mutex mutex;
    std::array<char*, 32> slabs{};
    std::size_t count = 0;

    char* take() noexcept {
        const std::lock_guard guard{mutex};
        return count != 0 ? slabs[--count] : nullptr;
    }

    bool keep(char* slab) noexcept {
        if (madvise(slab, usual_slab_bytes, MADV_FREE) != 0) return false;
        const std::lock_guard guard{mutex};
        if (count == slabs.size()) return false;
        poison(slab, usual_slab_bytes);
        slabs[count++] = slab;
        return true;
    }
} spares;

char* map_huge_pages(std::size_t bytes) {
    void* mapped = mmap(nullptr, bytes + huge_page_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) throw std::bad_alloc{};
    const auto address = reinterpret_cast<std::uintptr_t>(mapped);
    const std::size_t skipped = round_up(address, huge_page_bytes) - address;
    char* aligned = static_cast<char*>(mapped) + skipped;
    if (skipped != 0) munmap(mapped, skipped);
    munmap(aligned + bytes, huge_page_bytes - skipped);
    madvise(aligned, bytes, MADV_HUGEPAGE); // Only advice: without huge pages the slab still works.
    return aligned;
}

std::shared_ptr<char> make_slab(std::size_t bytes) {
    char* slab = bytes == usual_slab_bytes ? spares.take() : nullptr;
    if (slab == nullptr) slab = map_huge_pages(bytes);
    unpoison(slab, bytes);
    return {slab, [bytes](char* unused) {
                if (bytes != usual_slab_bytes || !spares.keep(unused)) munmap(unused, bytes);
            }};
}

#else

std::shared_ptr<char> make_slab(std::size_t bytes) { return from_heap(bytes); }

#endif

} // namespace

std::shared_ptr<char> column_arena::allocate(std::size_t bytes) {
    bytes = round_up(bytes, 64);
    total_bytes_ += bytes;
    if (purpose_ == use::streaming) {
        const auto piece = std::make_shared<pooled_bytes>(bytes);
        return {piece, piece->data()};
    }
    if (total_bytes_ < huge_page_bytes / 2) return from_heap(bytes); // A small table must not cost a huge page.
    if (bytes > slab_bytes_ - used_bytes_) {
        const std::size_t wanted = bytes <= usual_slab_bytes / 4 ? usual_slab_bytes : round_up(bytes, huge_page_bytes);
        slab_ = make_slab(wanted);
        slab_bytes_ = wanted;
        used_bytes_ = 0;
    }
    used_bytes_ += bytes;
    return {slab_, slab_.get() + (used_bytes_ - bytes)};
}

} // namespace millrace::detail
