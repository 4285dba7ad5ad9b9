#include "backend/backend.hpp"

#include <millrace/io/context.hpp>
#include <millrace/io/io_error.hpp>

namespace millrace {
namespace {

std::unique_ptr<detail::driver> make_backend(backend wanted, [[maybe_unused]] std::size_t workers,
                                             std::string_view& chosen) {
    try {
        chosen = "uring";
#ifdef MILLRACE_HAS_URING
        if (wanted != backend::asio) return detail::make_uring_backend(workers);
#else
        if (wanted == backend::uring) {
            throw io_error{std::make_error_code(std::errc::function_not_supported),
                           {},
                           "cannot use io_uring: this build has none, as on every system but Linux; use the asio or "
                           "the automatic backend"};
        }
#endif
    } catch (const io_error&) {
        if (wanted == backend::uring) throw;
    }
    chosen = "asio";
    return detail::make_asio_backend();
}

} // namespace

context::context() : context{context_options{}} {}
context::context(context_options options) : context{options, std::string_view{}} {}

// The base is built first, so the backend's name waits in `chosen` until our member exists.
context::context(context_options options, std::string_view&& chosen)
    : executor{{.threads = options.threads,
                .spin = options.spin,
                .blocking_threads = options.blocking_threads,
                .strict_conflicts = options.strict_conflicts,
                .memory_bytes = options.memory_bytes},
               [&](std::size_t workers) { return make_backend(options.backend, workers, chosen); }},
      backend_name_{chosen} {}

} // namespace millrace
