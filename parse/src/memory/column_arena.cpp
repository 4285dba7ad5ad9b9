#include "memory/column_arena.hpp"

#include "memory/charging.hpp"
#include "memory/mapped_memory.hpp"
#include "memory/pooled_bytes.hpp"

#include <new>

namespace millrace::detail {
namespace {

std::shared_ptr<char> from_heap(std::size_t bytes) {
    return {static_cast<char*>(::operator new(bytes)), [](char* memory) { ::operator delete(memory); }};
}

} // namespace

std::shared_ptr<char> column_arena::allocate(std::size_t bytes) {
    constexpr std::size_t alignment = 64;
    bytes = (bytes + alignment - 1) / alignment * alignment;
    total_bytes_ += bytes;
    if (purpose_ == use::streaming) {
        const charging nobody; // The window charges a batch until it is delivered.
        const auto piece = std::make_shared<pooled_bytes>(bytes);
        return {piece, piece->data()};
    }
    if (total_bytes_ < huge_page_bytes / 2) return from_heap(bytes); // A small table must not hold a whole slab.
    if (bytes > slab_.room()) slab_ = table_slab{bytes};
    return slab_.cut(bytes);
}

} // namespace millrace::detail
