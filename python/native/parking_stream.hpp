#pragma once

#include "native.hpp"

namespace native {

/// Takes `given` over, for the library's threads to call. Python ends a thread that asks for the GIL after the
/// program's end by unwinding it, which the library would catch, and so abort. This stream parks the thread instead.
ArrowArrayStream parking_stream(ArrowArrayStream& given);

} // namespace native
