#include <millrace/parse/detail/generation.hpp>

#include <mutex>
#include <string>

namespace millrace::detail {
namespace {

std::mutex free_cells_mutex;
generation_cell* free_cells = nullptr;

} // namespace

generation_cell* acquire_cell() {
    const std::lock_guard guard{free_cells_mutex};
    return free_cells != nullptr ? std::exchange(free_cells, free_cells->next_free) : new generation_cell;
}

void release_cell(generation_cell* cell) noexcept {
    cell->value.fetch_add(1, std::memory_order_relaxed);
    const std::lock_guard guard{free_cells_mutex};
    cell->next_free = std::exchange(free_cells, cell);
}

void throw_stale_slice() { throw stale_slice{}; }

void throw_out_of_range(std::size_t index, std::size_t size) {
    throw std::out_of_range{"position " + std::to_string(index) + " is out of range: the size is " +
                            std::to_string(size)};
}

} // namespace millrace::detail
