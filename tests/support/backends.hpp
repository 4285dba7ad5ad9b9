#pragma once

#include "runtime/waits.hpp"

namespace test {

/// "asio" everywhere. Where io_uring works: "uring"; "tiny ring", which has four entries and no
/// shortcut for cached reads; and "refused", the automatic choice under a seccomp filter.
std::vector<std::string> backends();
std::shared_ptr<mr::executor> context_on(const std::string& backend, std::size_t threads = 2);

/// Runs `body` on a thread where io_uring_setup fails as it does under Docker's default profile.
void without_io_uring(const std::function<void()>& body);

inline std::span<std::byte> bytes_of(std::string& text) { return std::as_writable_bytes(std::span{text}); }

/// Both ends of a pipe.
struct pipe {
    pipe();
    pipe(const pipe&) = delete;
    pipe& operator=(const pipe&) = delete;
    ~pipe();

    void write(std::string_view text) const;
    void close_writer();

    int reader = -1;
    int writer = -1;
};

/// Zero where the system does not list them.
std::size_t open_descriptors();

} // namespace test

/// Repeats the rest of a test case on each backend, as `context`.
#define ON_EACH_BACKEND()                                                                                              \
    const std::string backend = GENERATE(from_range(test::backends()));                                                \
    CAPTURE(backend);                                                                                                  \
    const auto context = test::context_on(backend)
