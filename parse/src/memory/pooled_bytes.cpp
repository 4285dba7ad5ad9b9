#include "memory/pooled_bytes.hpp"

#include "memory/charging.hpp"
#include "memory/mapped_memory.hpp"

#include <new>

namespace millrace::detail {

pooled_bytes::pooled_bytes(std::size_t at_least)
    : capacity_{at_least < least_mapped_bytes ? at_least : mapped_size(at_least, mapping::buffer)},
      charge_{charging::take(capacity_)} {
    data_ = capacity_ < least_mapped_bytes ? ::operator new(capacity_) : take_mapped(capacity_, mapping::buffer).start;
}

pooled_bytes::~pooled_bytes() {
    if (data_ == nullptr) return;
    charging::give_back(capacity_);
    if (capacity_ < least_mapped_bytes) {
        ::operator delete(data_);
    } else {
        return_mapped(data_, capacity_, mapping::buffer);
    }
}

} // namespace millrace::detail
