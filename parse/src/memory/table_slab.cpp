#include "memory/table_slab.hpp"

#include "memory/mapped_memory.hpp"

namespace millrace::detail {

table_slab::table_slab(std::size_t at_least) : size_{mapped_size(at_least, mapping::slab)} {
    const mapped_piece piece = take_mapped(size_, mapping::slab);
    memory_ = {static_cast<char*>(piece.start),
               [bytes = size_](char* unused) { return_mapped(unused, bytes, mapping::slab); }};
    if (piece.is_fresh) pages_ = fresh_pages{{memory_.get(), size_}};
}

std::shared_ptr<char> table_slab::cut(std::size_t bytes) noexcept {
    used_ += bytes;
    pages_.prepare(memory_.get() + used_);
    return {memory_, memory_.get() + (used_ - bytes)};
}

} // namespace millrace::detail
