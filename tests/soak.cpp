// Mixed loads, cancels, dumps and context restarts on 16 threads: soak SECONDS
// Fails on a wrong answer, or if memory or descriptors grow after the first third.
#include <millrace/millrace.hpp>

#include <fstream>
#include <iostream>
#include <random>
#include <thread>

#include <malloc.h>
#include <unistd.h>

namespace mr = millrace;

namespace {

constexpr std::size_t rows = 100'000;

void require(bool holds, const char* what) {
    if (!holds) throw std::logic_error{what};
}

mr::task<void> load(std::filesystem::path path, mr::table_options options, unsigned how) {
    if (how == 0) {
        const mr::table table = co_await mr::read_table(path, options);
        std::size_t sum = 0;
        for (const mr::batch& part : table.batches()) {
            for (const std::int64_t value : part.column(0).values<std::int64_t>()) sum += value;
        }
        require(sum == rows * (rows - 1) / 2, "a wrong sum");
    } else if (how == 1) {
        const auto count = [](std::size_t& total, const mr::record_block& part) { total += part.size(); };
        const auto merge = [](std::size_t& total, std::size_t part) { total += part; };
        const std::size_t records = co_await mr::fold<mr::record_block>(path, std::size_t{0}, count, merge, options);
        require(records == rows + 1, "a wrong count");
    } else {
        auto dropped_half_way = mr::read_batches(path, options);
        const auto first = co_await dropped_half_way.next();
        require(first.has_value(), "no first batch");
    }
}

mr::task<void> echo() {
    const mr::tcp_listener listener;
    const mr::tcp_stream client = co_await mr::tcp_stream::connect("127.0.0.1", listener.port());
    const mr::tcp_stream server = co_await listener.accept();
    std::array<std::byte, 1> byte{};
    co_await client.write_all("x");
    const std::size_t count = co_await server.read_some(byte);
    require(count == 1 && byte[0] == std::byte{'x'}, "a wrong echo");
}

/// One context's life. It ends with work in flight. Gives the number of jobs that were not cancelled.
std::size_t one_round(const std::filesystem::path& path, std::mt19937& random) {
    std::vector<mr::job<>> jobs;
    {
        mr::context context{{.threads = 16, .backend = random() % 2 == 0 ? mr::backend::automatic : mr::backend::asio}};
        const std::jthread dumper{[&](const std::stop_token& stop) {
            while (!stop.stop_requested()) require(!to_string(context.dump()).empty(), "an empty dump");
        }};
        for (int count = 0; count < 24; ++count) {
            mr::table_options options;
            options.chunk_bytes = std::size_t{4096} << random() % 8;
            auto work = count == 0 ? echo() : load(path, options, static_cast<unsigned>(random() % 3));
            const std::chrono::microseconds limit{random() % 2 == 0 ? random() % 20'000 : 60'000'000};
            jobs.push_back(context.spawn(mr::with_timeout(limit, std::move(work))));
            if (random() % 4 == 0) jobs[random() % jobs.size()].cancel();
        }
        for (std::size_t index = 0; index < 12; ++index)
            static_cast<void>(context.block_on(mr::as_result(jobs[index])));
    }
    return static_cast<std::size_t>(std::ranges::count_if(jobs, [](const mr::job<>& each) {
        try {
            each.get();
            return true;
        } catch (const mr::cancelled&) {
            return false;
        } catch (const mr::timed_out&) {
            return false;
        }
    }));
}

struct usage {
    std::size_t resident_bytes = 0;
    std::size_t descriptors = 0;
};

usage measure() {
    malloc_trim(0);
    usage now;
    std::ifstream{"/proc/self/statm"} >> now.resident_bytes >> now.resident_bytes;
    now.resident_bytes *= static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    now.descriptors = static_cast<std::size_t>(std::distance(std::filesystem::directory_iterator{"/proc/self/fd"}, {}));
    return now;
}

} // namespace

int main(int argc, char** argv) try {
    const std::chrono::duration<double> third{mr::parse_as<double>(argc > 1 ? argv[1] : "600").value() / 3};
    const auto path = std::filesystem::temp_directory_path() / ("millrace-soak-" + std::to_string(getpid()));
    {
        std::ofstream out{path};
        out << "n,text,x\n";
        for (std::size_t row = 0; row < rows; ++row) out << row << (row % 7 == 0 ? ",\"a\nb\",1.5\n" : ",6\" nail,2\n");
    }
    std::mt19937 random{1};
    std::array<usage, 3> peaks;
    for (usage& peak : peaks) {
        std::size_t rounds = 0;
        std::size_t finished = 0;
        for (const auto end = std::chrono::steady_clock::now() + third; std::chrono::steady_clock::now() < end;
             ++rounds) {
            finished += one_round(path, random);
            const usage now = measure();
            peak = {std::max(peak.resident_bytes, now.resident_bytes), std::max(peak.descriptors, now.descriptors)};
        }
        std::cout << rounds << " contexts, " << finished << " jobs finished; between contexts at most "
                  << peak.resident_bytes / 1'000'000 << " MB and " << peak.descriptors << " descriptors\n"
                  << std::flush;
    }
    std::filesystem::remove(path);
    require(peaks[2].descriptors == peaks[0].descriptors, "descriptors grew");
    require(peaks[2].resident_bytes < peaks[0].resident_bytes * 5 / 4, "memory grew");
} catch (const std::exception& failure) {
    std::cerr << "soak: " << failure.what() << '\n';
    return 1;
}
