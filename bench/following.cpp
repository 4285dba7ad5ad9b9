// How soon a follower delivers a line.

#include "contender.hpp"

#include <fstream>

namespace bench {
namespace {

constexpr std::size_t timed_lines = 500;

/// Appends each line to the next of `files` logs, and waits for its batch.
mr::task<measurement> follow_appended_lines(std::filesystem::path folder, std::size_t files) {
    const auto append = [&](std::size_t number) {
        std::ofstream{folder / (std::to_string(number % files) + ".log"), std::ios::app}
            << R"({"n":)" << number << R"(,"level":"info","message":"a line of a log"})" << '\n';
    };
    constexpr std::size_t backlog = 20'000;
    for (std::size_t number = 0; number < backlog; ++number) append(number);
    auto batches = mr::read_batches(mr::source::follow(folder));
    for (std::size_t rows = 0; rows < backlog;) {
        const std::optional<mr::batch> next = co_await batches.next();
        rows += next->row_count();
    }
    std::vector<std::chrono::duration<double>> delays;
    std::int64_t sum = 0;
    for (std::size_t number = 0; number < timed_lines; ++number) {
        const auto write_later = [&]() -> mr::task<std::chrono::steady_clock::time_point> {
            co_await mr::sleep_for(std::chrono::milliseconds{2}); // The follower is waiting by then.
            const auto written = std::chrono::steady_clock::now();
            append(number);
            co_return written;
        };
        const auto [written, rows] = co_await mr::when_all(write_later(), batches.next());
        delays.emplace_back(std::chrono::steady_clock::now() - written);
        sum += rows->column("n").values<std::int64_t>()[0];
    }
    co_await batches.close();
    measurement result;
    result.value = percentile_99(std::move(delays)) * 1000;
    result.answer = std::to_string(sum);
    co_return result;
}

void add_following(registry& all) {
    all["follow_delay"] = [](const arguments& asked) {
        const std::filesystem::path folder = asked.text("folder");
        std::filesystem::remove_all(folder);
        std::filesystem::create_directories(folder);
        return asked.context().block_on(follow_appended_lines(folder, asked.number("files")));
    };
}

const registration following_registration{add_following};

} // namespace
} // namespace bench
