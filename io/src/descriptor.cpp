#include "native.hpp"

#include <millrace/io/descriptor.hpp>
#include <millrace/runtime/timer.hpp>

#include <algorithm>

#ifdef _WIN32
#include <winsock2.h>
#endif

namespace millrace {
namespace {

task<void> wait_until_ready(native_descriptor descriptor, detail::io_kind kind) {
    const auto handle = detail::make_handle("(descriptor " + std::to_string(descriptor) + ")");
    handle->native = static_cast<detail::native_handle>(descriptor);
    handle->borrowed = true;
#ifdef _WIN32
    // A socket joins one completion port for good, and this socket is not ours to attach. So the socket is polled.
    for (int pause_ms = 0;; pause_ms = std::min(pause_ms + 1, 20)) {
        co_await sleep_for(std::chrono::milliseconds{pause_ms});
        fd_set wanted{1, {descriptor}};
        fd_set failed = wanted;
        const bool reads = kind == detail::io_kind::wait_readable;
        timeval at_once{};
        const int ready = ::select(0, reads ? &wanted : nullptr, reads ? nullptr : &wanted, &failed, &at_once);
        if (ready < 0) detail::throw_io_error(detail::native::last_error(), handle->path, "wait");
        if (ready > 0) break;
    }
#else
    co_await detail::io_operation{kind, handle.get()};
#endif
}

} // namespace

task<void> wait_readable(native_descriptor descriptor) {
    return wait_until_ready(descriptor, detail::io_kind::wait_readable);
}

task<void> wait_writable(native_descriptor descriptor) {
    return wait_until_ready(descriptor, detail::io_kind::wait_writable);
}

} // namespace millrace
