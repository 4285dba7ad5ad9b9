#include "parking_stream.hpp"

#include <unistd.h>

namespace native {
namespace {

template <auto Callback, class... Arguments>
auto call_or_park(ArrowArrayStream* outer, Arguments... arguments) noexcept {
    auto* const inner = static_cast<ArrowArrayStream*>(outer->private_data);
    try {
        return (inner->*Callback)(inner, arguments...);
    } catch (...) { // Only the end of a thread can unwind through a C interface.
        for (;;) pause();
    }
}

void release_or_park(ArrowArrayStream* outer) noexcept {
    call_or_park<&ArrowArrayStream::release>(outer);
    delete static_cast<ArrowArrayStream*>(outer->private_data);
    outer->release = nullptr;
}

} // namespace

ArrowArrayStream parking_stream(ArrowArrayStream& given) {
    auto* const inner = new ArrowArrayStream{given};
    given.release = nullptr;
    return {call_or_park<&ArrowArrayStream::get_schema, ArrowSchema*>,
            call_or_park<&ArrowArrayStream::get_next, ArrowArray*>, call_or_park<&ArrowArrayStream::get_last_error>,
            release_or_park, inner};
}

} // namespace native
