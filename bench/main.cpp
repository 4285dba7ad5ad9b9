// Runs contenders on request, so that the driver (run.py) can interleave them with its Python peers.
// A request is a line of tab-separated words: a name, then KEY=VALUE pairs. The reply is a line of JSON.

#include "contender.hpp"

#include <fstream>
#include <iomanip>
#include <iostream>
#include <sstream>

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

namespace bench {

registry& contenders() {
    static registry all;
    return all;
}

mr::context& arguments::context() const {
    static std::map<std::pair<std::size_t, bool>, mr::context> contexts;
    const mr::context_options options{.threads = number("threads"),
                                      .backend = has("asio") ? mr::backend::asio : mr::backend::automatic};
    return contexts.try_emplace({options.threads, has("asio")}, options).first->second;
}

double percentile_99(std::vector<std::chrono::duration<double>> times) {
    std::ranges::sort(times);
    return times[times.size() * 99 / 100].count();
}

/// Takes a file out of the page cache.
static void evict(const std::string& path) {
    const int file = open(path.c_str(), O_RDONLY);
    fdatasync(file);
    posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
    close(file);
}

double peak_megabytes() {
    std::ifstream status{"/proc/self/status"};
    double kilobytes = 0;
    for (std::string word; status >> word;) {
        if (word == "VmHWM:") status >> kilobytes;
    }
    return kilobytes * 1024 / 1e6;
}

void allow_all_descriptors() {
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

std::uint64_t read_through(const std::string& path) {
    std::vector<char> chunk(std::size_t{256} * 1024);
    const int file = open(path.c_str(), O_RDONLY);
    std::uint64_t size = 0;
    for (ssize_t count = 0; (count = pread(file, chunk.data(), chunk.size(), static_cast<off_t>(size))) > 0;)
        size += count;
    close(file);
    return size;
}

} // namespace bench

int main() try {
    for (std::string line; std::getline(std::cin, line);) {
        std::istringstream words{line};
        std::string name;
        std::getline(words, name, '\t');
        bench::arguments request;
        for (std::string key; std::getline(words, key, '=');) std::getline(words, request.values[key], '\t');
        try {
            if (request.has("cold")) bench::evict(request.text("file"));
            if (request.has("cached")) bench::read_through(request.text("file"));
            const bench::measurement result = bench::contenders().at(name)(request);
            std::cout << std::setprecision(9) << "{\"value\":" << result.value
                      << ",\"answer\":" << std::quoted(result.answer);
            for (const auto& [key, value] : result.details) std::cout << ',' << std::quoted(key) << ':' << value;
        } catch (const std::exception& failure) {
            std::cout << "{\"error\":" << std::quoted(failure.what());
        }
        std::cout << "}\n" << std::flush;
    }
    return 0;
} catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
