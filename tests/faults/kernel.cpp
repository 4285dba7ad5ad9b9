// Files on a slow file system, and on a kernel that refuses things.

#include "faults/remote_mount.hpp"
#include "support/backends.hpp"

#include <future>

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

namespace {

/// Runs `body` on a thread of its own, since what it does to that thread cannot be undone.
void on_spare_thread(const std::function<void()>& body) { std::async(std::launch::async, body).get(); }

/// Gives `body` a mount, and a context of one worker that sees it.
void with_remote_mount(const std::function<void(test::remote_mount&, mr::executor&)>& body) {
    const std::string backend = GENERATE(from_range(test::backends()));
    CAPTURE(backend);
    on_spare_thread([&] {
        test::remote_mount remote{"n\n1\n2\n3\n4\n"};
        if (remote.file.empty()) {
            test::skip("this process may not mount a FUSE file system");
        } else {
            body(remote, *test::context_on(backend, 1));
        }
    });
}

void refuse_system_call(unsigned number) {
    std::array<sock_filter, 4> steps{{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                                      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1),
                                      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
                                      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)}};
    const sock_fprog filter{steps.size(), steps.data()};
    REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
}

mr::task<void> use_file_in_every_way(std::filesystem::path path, int descriptor) {
    const mr::file opened = co_await mr::file::open(path);
    std::string head(4, ' ');
    co_await opened.read_at(0, test::bytes_of(head));
    co_await opened.size();
    co_await mr::file::status(path);
    co_await mr::read_file(path);
    co_await mr::read_table(path);
    const mr::source borrowed = mr::source::descriptor(descriptor);
    co_await mr::read_table(borrowed);
}

/// For a child process, since root is exempt from the limit and has to become someone else.
bool syncs_without_threads(const std::filesystem::path& path, std::size_t threads) {
    mr::context context{{.threads = threads, .backend = mr::backend::uring}};
    const rlimit none{1, 1};
    if ((getuid() == 0 && setuid(65534) != 0) || setrlimit(RLIMIT_NPROC, &none) != 0) return false;
    const mr::file opened = context.block_on(mr::file::open(path, {.access = mr::file_access::update}));
    context.block_on(opened.sync());
    return context.block_on(mr::read_file(path)) == "abc";
}

} // namespace

TEST_CASE("a remote file that has grown is read to its new end") {
    with_remote_mount([](test::remote_mount& remote, mr::executor& context) {
        remote.state->size = 4;
        const mr::file opened = context.block_on(mr::file::open(remote.file));
        CHECK(context.block_on(mr::read_table(remote.file)).row_count() == 1);
        remote.state->size = 8;
        CHECK(context.block_on(opened.size()) == 8);
        remote.state->size = 10;
        CHECK(context.block_on(mr::read_table(remote.file)).row_count() == 4);
    });
}

TEST_CASE("no worker waits for a remote file system, to open, inspect, read or close") {
    with_remote_mount([](test::remote_mount& remote, mr::executor& context) {
        const int descriptor = open(remote.file.c_str(), O_RDONLY); // This also caches the name.
        remote.state->watched_thread = context.block_on(test::call([] { return gettid(); }));
        context.block_on(use_file_in_every_way(remote.file, descriptor));
        context.shutdown();
        CHECK(remote.state->watched_ops == 0);
        CHECK(remote.state->closes >= 4);
        close(descriptor);
    });
}

TEST_CASE("files open where statx or openat2 is missing") {
    const std::string backend = GENERATE(from_range(test::backends()));
    const unsigned missing = GENERATE(unsigned{SYS_statx}, unsigned{SYS_openat2});
    const test::temporary_file input{"n\n1\n2\n"};
    on_spare_thread([&] {
        refuse_system_call(missing);
        CHECK(test::context_on(backend)->block_on(mr::read_table(input.path)).row_count() == 2);
    });
}

TEST_CASE("at the limit on threads, a ring's file operations still end") {
    if (test::backends().size() == 1) return;
    const std::size_t threads = GENERATE(std::size_t{1}, mr::caller_driven);
    const test::temporary_file input{"abc"};
    std::filesystem::permissions(input.path, std::filesystem::perms::all);
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        bool right = false;
        const std::string failure =
            test::message_of<mr::error>([&] { right = syncs_without_threads(input.path, threads); });
        _exit(right && failure.empty() ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    CHECK(status == 0);
}
