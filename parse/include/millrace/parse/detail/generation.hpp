#pragma once

#include <millrace/error.hpp>

#include <atomic>
#include <cstdint>
#include <utility>

namespace millrace::detail {

/// Cells are pooled and never freed, so a slice can always read its cell. A 64-bit generation never wraps.
struct generation_cell {
    std::atomic<std::uint64_t> value{0};
    generation_cell* next_free = nullptr;
};

MILLRACE_API generation_cell* acquire_cell();
MILLRACE_API void release_cell(generation_cell* cell) noexcept;
[[noreturn]] MILLRACE_API void throw_stale_slice();
[[noreturn]] MILLRACE_API void throw_out_of_range(std::size_t index, std::size_t size);

inline void check_index(std::size_t index, std::size_t size) {
    if (index >= size) [[unlikely]]
        throw_out_of_range(index, size);
}

/// Records which generation of the owner's bytes a borrower saw.
struct stamp {
    const generation_cell* cell = nullptr;
    std::uint64_t seen = 0;

    [[nodiscard]] bool valid() const noexcept {
        return cell == nullptr || cell->value.load(std::memory_order_relaxed) == seen;
    }
    void check() const {
        if (!valid()) [[unlikely]]
            throw_stale_slice();
    }
};

/// The owner's counterpart of a stamp. It moves with the bytes; assignment and destruction make every stamp stale.
class generation {
public:
    generation() : cell_{acquire_cell()} {}
    generation(const generation& /*of_other_bytes*/) : generation{} {}
    generation(generation&& other) noexcept : cell_{std::exchange(other.cell_, nullptr)} {}
    generation& operator=(generation other) noexcept {
        std::swap(cell_, other.cell_);
        return *this;
    }
    ~generation() {
        if (cell_ != nullptr) release_cell(cell_);
    }

    [[nodiscard]] stamp current() const noexcept {
        return {cell_, cell_ != nullptr ? cell_->value.load(std::memory_order_relaxed) : 0};
    }

    /// Makes every stamp so far stale.
    void advance() noexcept {
        if (cell_ != nullptr) cell_->value.store(current().seen + 1, std::memory_order_relaxed);
    }

    /// An owner that was moved from has no cell, and calls this before it holds bytes again.
    void revive() {
        if (cell_ == nullptr) [[unlikely]]
            cell_ = acquire_cell();
    }

private:
    generation_cell* cell_;
};

} // namespace millrace::detail
