// Parallel loops beside oneTBB, and the costs of single jobs and of arenas.

#include "contender.hpp"

#include <numeric>
#include <thread>

#include <tbb/parallel_for.h>
#include <tbb/parallel_reduce.h>
#include <tbb/task_arena.h>

namespace bench {
namespace {

constexpr std::size_t loop_size = 4'000'000;
constexpr std::size_t small_size = 100'000;

/// Out of line, so that both sides run the same instructions. When uneven, a fiftieth of the range holds most of the
/// work.
[[gnu::noinline]] std::uint64_t work(std::size_t index, bool uneven) {
    const std::size_t rounds = !uneven ? 20 : index / (loop_size / 50) == 7 ? 500 : 2;
    std::uint64_t value = index;
    for (std::size_t round = 0; round < rounds; ++round) value = (value ^ value >> 29U) * 0xBF58476D1CE4E5B9;
    return value;
}

template <class Run>
auto in_tbb(const arguments& request, Run run) {
    return tbb::task_arena{static_cast<int>(request.number("threads"))}.execute(run);
}

/// Times `fill`, and answers with the sum of what it left.
template <class T, class Fill>
measurement filling(std::vector<T>& values, Fill fill) {
    const stopwatch watch;
    fill();
    keep(values);
    const double seconds = watch.seconds();
    return {seconds,
            std::to_string(
                std::accumulate(values.begin(), values.end(), std::uint64_t{0},
                                [](std::uint64_t sum, T value) { return sum + static_cast<std::uint64_t>(value); })),
            {}};
}

measurement loop(const arguments& request) {
    std::vector<std::uint64_t> values(loop_size, 1);
    const auto step = [&, uneven = request.has("uneven")](std::size_t index) { values[index] = work(index, uneven); };
    if (request.has("tbb"))
        return in_tbb(request,
                      [&] { return filling(values, [&] { tbb::parallel_for(std::size_t{0}, loop_size, step); }); });
    return filling(values, [&] { request.context().block_on(mr::parallel_for(loop_size, step)); });
}

measurement reduce(const arguments& request) {
    const auto map = [uneven = request.has("uneven")](std::size_t index) { return work(index, uneven); };
    if (!request.has("tbb"))
        return timed([&] {
            return request.context().block_on(mr::parallel_reduce(loop_size, std::uint64_t{0}, map, std::plus{}));
        });
    const auto add = [&](const tbb::blocked_range<std::size_t>& range, std::uint64_t sum) {
        for (std::size_t index = range.begin(); index != range.end(); ++index) sum += map(index);
        return sum;
    };
    return in_tbb(request, [&] {
        return timed([&] {
            return tbb::parallel_reduce(tbb::blocked_range<std::size_t>{0, loop_size}, std::uint64_t{0}, add,
                                        std::plus{});
        });
    });
}

/// Both sides write to memory that has been touched before.
measurement append(const arguments& request) {
    constexpr std::size_t count = 20'000'000;
    std::vector<std::uint32_t> kept(count / 2, 1);
    const auto doubled_if_even = [](std::size_t index, std::uint32_t& value) {
        value = static_cast<std::uint32_t>(2 * index);
        return index % 2 == 0;
    };
    if (!request.has("atomic")) {
        kept.clear();
        return filling(kept, [&] { request.context().block_on(mr::parallel_append(kept, count, doubled_if_even)); });
    }
    std::atomic<std::size_t> next{0};
    const auto step = [&](std::size_t index) {
        if (std::uint32_t value = 0; doubled_if_even(index, value))
            kept[next.fetch_add(1, std::memory_order_relaxed)] = value;
    };
    return filling(kept, [&] { request.context().block_on(mr::parallel_for(count, step)); });
}

void allocate_all(std::pmr::memory_resource& from, std::vector<void*>& pieces) {
    for (void*& piece : pieces) keep(piece = from.allocate(32));
    for (void* piece : pieces) from.deallocate(piece, 32);
}

mr::task<measurement> allocate(std::string from) {
    std::vector<void*> pieces(small_size);
    const stopwatch watch;
    if (from == "scratch") {
        mr::scratch_arena scratch;
        allocate_all(scratch, pieces);
    } else if (from == "group") {
        allocate_all(mr::task_group{}.arena(), pieces);
    } else {
        for (void*& piece : pieces) keep(piece = std::malloc(32));
        for (void* piece : pieces) std::free(piece);
    }
    co_return measurement{watch.seconds(), {}, {}};
}

mr::task<void> add_one(float& value) {
    value += 1;
    co_return;
}

mr::task<measurement> operate(std::string how) {
    std::vector<float> values(small_size, 1);
    float* const data = values.data();
    const auto range = [data](std::size_t begin, std::size_t end) {
        for (; begin != end; ++begin) data[begin] += 1;
    };
    const stopwatch watch;
    if (how == "loop") range(0, small_size);
    if (how == "for") co_await mr::parallel_for(small_size, [data](std::size_t index) { data[index] += 1; });
    if (how == "ranges") co_await mr::parallel_for_ranges(small_size, 1024, range);
    if (how == "jobs") {
        mr::task_group group;
        for (float& value : values) group.spawn(add_one(value));
        co_await group.join();
    }
    keep(values);
    const double seconds = watch.seconds();
    co_return measurement{seconds, std::to_string(std::accumulate(values.begin(), values.end(), 0.0)), {}};
}

mr::task<int> spawn_and_await_each() {
    float value = 0;
    for (std::size_t count = 0; count != small_size; ++count) co_await mr::spawn(add_one(value));
    co_return static_cast<int>(value);
}

mr::task<void> wait_for_permit(mr::async_semaphore& permits) { co_await permits.acquire(); }

measurement dump_waiting_jobs(const arguments& request) {
    mr::async_semaphore permits{0};
    mr::task_group group{request.context()};
    for (std::size_t count = 0; count != small_size; ++count) group.spawn(mr::when_all(wait_for_permit(permits)));
    while (request.context().counters().queued_normal != 0) std::this_thread::yield();
    measurement taken = timed([&] {
        const std::vector<mr::task_report> reports = request.context().dump();
        return to_string(reports).empty() ? 0 : reports.size();
    });
    permits.release(small_size);
    request.context().block_on(group.join());
    return taken;
}

} // namespace

void add_job_contenders(registry& all) {
    all["for"] = loop;
    all["reduce"] = reduce;
    all["append"] = append;
    all["dump"] = dump_waiting_jobs;
    all["spawn_each"] = [](const arguments& request) {
        return timed([&] { return request.context().block_on(spawn_and_await_each()); });
    };
    all["allocate"] = [](const arguments& request) {
        return request.context().block_on(allocate(request.text("source")));
    };
    all["operate"] = [](const arguments& request) { return request.context().block_on(operate(request.text("how"))); };
}

const registration job_contenders{add_job_contenders};

} // namespace bench
