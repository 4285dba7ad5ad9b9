#pragma once

#include <cstddef>
#include <new>

namespace millrace::detail {

/// Makes the heap grow in large steps while many small pieces are taken from it.
///
/// glibc extends the heap of any thread but the main thread by just the page that is needed. Each step is a system call
/// that locks the address space against the other threads, and those calls took a tenth of a load of structs with
/// strings. Taking and freeing one large piece extends the heap by that much at once. Other allocators lose nothing.
class heap_growth {
public:
    /// Call this before about `bytes` are allocated.
    void expect(std::size_t bytes) noexcept {
        expected_bytes_ += bytes;
        if (expected_bytes_ < step_bytes / 2) return;
        expected_bytes_ = 0;
        void* volatile piece = ::operator new(step_bytes, std::nothrow); // Being volatile, the pair is not elided.
        ::operator delete(piece);
    }

private:
    /// The step is below the 128 KiB from which glibc maps a piece by itself, or gives the end of a heap back.
    static constexpr std::size_t step_bytes = std::size_t{100} << 10U;

    std::size_t expected_bytes_ = 0;
};

} // namespace millrace::detail
