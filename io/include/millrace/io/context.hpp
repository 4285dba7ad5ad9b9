#pragma once

#include <millrace/runtime/executor.hpp>

#include <string_view>

namespace millrace {

enum class backend : std::uint8_t {
    automatic, ///< io_uring where the system allows it, and otherwise Asio.
    uring,
    asio, ///< IOCP on Windows.
};

/// The first two members choose the workers and the backend; the rest are as in executor_options.
struct context_options {
    std::size_t threads = 0;
    millrace::backend backend = millrace::backend::automatic;
    std::chrono::microseconds spin = executor_options{}.spin;
    std::size_t blocking_threads = executor_options{}.blocking_threads;
    bool strict_conflicts = executor_options{}.strict_conflicts;
    std::size_t memory_bytes = executor_options{}.memory_bytes;
};

/// An executor whose tasks can do I/O. Several may coexist.
class MILLRACE_API context : public executor {
public:
    context();
    /// Throws io_error if the backend asked for is refused.
    explicit context(context_options options);

    /// "uring", "asio" or "simulation".
    [[nodiscard]] std::string_view backend_name() const noexcept { return backend_name_; }

protected:
    context(executor_options options, std::string_view name,
            const std::function<std::unique_ptr<detail::driver>(std::size_t)>& make_backend)
        : executor{options, make_backend}, backend_name_{name} {}

private:
    context(context_options options, std::string_view&& chosen);

    std::string_view backend_name_;
};

} // namespace millrace
