#include "support/backends.hpp"

#include "backend/backend.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <future>

#ifdef __linux__
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#endif

namespace test {

std::vector<std::string> backends() {
    if (mr::context{{.threads = mr::caller_driven}}.backend_name() == "uring")
        return {"uring", "tiny ring", "asio", "refused"};
#ifdef __linux__
    skip("io_uring is not available here, so only Asio is tested");
#endif
    return {"asio"};
}

#ifdef __linux__
void without_io_uring(const std::function<void()>& body) {
    std::async(std::launch::async, [&] {
        std::array<sock_filter, 4> steps{{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                                          BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, __NR_io_uring_setup, 0, 1),
                                          BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
                                          BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)}};
        const sock_fprog filter{steps.size(), steps.data()};
        if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) != 0)
            throw std::runtime_error{"cannot install a seccomp filter"};
        body();
    }).get();
}
#endif

std::shared_ptr<mr::executor> context_on(const std::string& backend, std::size_t threads) {
#ifdef MILLRACE_HAS_URING
    struct tiny_ring : mr::executor {
        explicit tiny_ring(std::size_t count)
            : executor{{.threads = count},
                       [](std::size_t workers) { return mr::detail::make_uring_backend(workers, {4, 0}); }} {}
    };
    if (backend == "tiny ring") return std::make_shared<tiny_ring>(threads);
    if (backend == "refused") {
        std::shared_ptr<mr::context> made;
        without_io_uring([&] { made = std::make_shared<mr::context>(mr::context_options{.threads = threads}); });
        REQUIRE(made->backend_name() == "asio");
        return made;
    }
#endif
    return std::make_shared<mr::context>(
        mr::context_options{.threads = threads, .backend = backend == "asio" ? mr::backend::asio : mr::backend::uring});
}

pipe::pipe() {
    std::array<int, 2> ends{};
#ifdef _WIN32
    REQUIRE(_pipe(ends.data(), 65536, _O_BINARY) == 0);
#else
    REQUIRE(::pipe(ends.data()) == 0);
#endif
    reader = ends[0];
    writer = ends[1];
}

pipe::~pipe() {
    close_writer();
    close(reader);
}

void pipe::write(std::string_view text) const {
    REQUIRE(::write(writer, text.data(), static_cast<unsigned>(text.size())) == std::ssize(text));
}

void pipe::close_writer() {
    if (writer >= 0) close(std::exchange(writer, -1));
}

std::size_t open_descriptors() {
#ifdef __linux__
    return std::distance(std::filesystem::directory_iterator{"/proc/self/fd"}, {});
#else
    return 0;
#endif
}

} // namespace test
