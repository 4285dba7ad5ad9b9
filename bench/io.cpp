// Direct reads beside bare liburing, and the lateness of timers under load.

#include "contender.hpp"
#include "sum_of.hpp"

#include <fcntl.h>
#include <liburing.h>
#include <unistd.h>

namespace bench {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t depth = 64;
constexpr std::size_t reads_each = 1000;

struct alignas(4096) page : std::array<std::byte, 4096> {};

std::uint64_t random_offset(std::uint64_t turn, std::uint64_t file_bytes) {
    return (turn * 0x9E3779B97F4A7C15 >> 20U) % (file_bytes / sizeof(page)) * sizeof(page);
}

mr::task<std::size_t> direct_reads(std::string path) {
    const auto file = co_await mr::file::open(path, {.direct = true});
    const std::uint64_t size = co_await file.size();
    std::vector<page> pages(depth);
    co_return co_await sum_of(depth, [&](std::size_t slot) -> mr::task<std::size_t> {
        std::size_t sum = 0;
        for (std::size_t turn = slot; turn < depth * reads_each; turn += depth) {
            co_await file.read_at(random_offset(turn, size), pages[slot]);
            sum += static_cast<std::size_t>(pages[slot][0]);
        }
        co_return sum;
    });
}

std::size_t direct_reads_liburing(const std::string& path) {
    const int file = open(path.c_str(), O_RDONLY | O_DIRECT);
    io_uring ring{};
    if (file < 0 || io_uring_queue_init(depth, &ring, 0) != 0)
        throw std::runtime_error{"no direct reads or no io_uring"};
    const std::uint64_t size = std::filesystem::file_size(path);
    std::vector<page> pages(depth);
    std::size_t started = 0;
    const auto start = [&](page* into) {
        io_uring_sqe* entry = io_uring_get_sqe(&ring);
        io_uring_prep_read(entry, file, into, sizeof(page), random_offset(started++, size));
        io_uring_sqe_set_data(entry, into);
    };
    for (page& each : pages) start(&each);
    std::size_t sum = 0;
    for (std::size_t done = 0; done < depth * reads_each;) {
        io_uring_submit_and_wait(&ring, 1);
        for (io_uring_cqe* ended = nullptr; io_uring_peek_cqe(&ring, &ended) == 0; ++done) {
            auto* into = static_cast<page*>(io_uring_cqe_get_data(ended));
            io_uring_cqe_seen(&ring, ended);
            sum += static_cast<std::size_t>(into->front());
            if (started < depth * reads_each) start(into);
        }
    }
    io_uring_queue_exit(&ring);
    close(file);
    return sum;
}

/// Requests that each wait once under a timeout, while `idle` other timers are pending.
mr::task<std::size_t> timeouts_beside(std::size_t idle) {
    mr::task_group sleepers;
    for (std::size_t index = 0; index < idle; ++index) sleepers.spawn(mr::sleep_for(1h));
    co_await mr::sleep_for(1ms);
    std::size_t done = 0;
    for (; done < 20'000; ++done) co_await mr::with_timeout(1h, mr::yield());
    sleepers.cancel();
    co_await sleepers.join();
    co_return done;
}

mr::task<double> timer_lateness(std::string path) {
    const auto load = [&]() -> mr::task<void> {
        for (;;) co_await mr::read_table(path);
    };
    const auto loading = mr::spawn(load());
    std::vector<std::chrono::duration<double>> late(1000);
    for (auto& each : late) {
        const auto due = std::chrono::steady_clock::now() + 1ms;
        co_await mr::sleep_for(1ms);
        each = std::chrono::steady_clock::now() - due;
    }
    loading.cancel();
    try {
        co_await loading;
    } catch (const mr::cancelled&) { // NOLINT(bugprone-empty-catch): the end that was asked for
    }
    co_return percentile_99(late);
}

} // namespace

void add_io_contenders(registry& all) {
    all["direct"] = [](const arguments& request) {
        return timed([&] { return request.context().block_on(direct_reads(request.text("file"))); });
    };
    all["direct_liburing"] = [](const arguments& request) {
        return timed([&] { return direct_reads_liburing(request.text("file")); });
    };
    all["timeouts"] = [](const arguments& request) {
        return timed([&] { return request.context().block_on(timeouts_beside(request.number("idle"))); });
    };
    all["timer"] = [](const arguments& request) {
        return measurement{request.context().block_on(timer_lateness(request.text("file"))), {}, {}};
    };
}

const registration io_contenders{add_io_contenders};

} // namespace bench
