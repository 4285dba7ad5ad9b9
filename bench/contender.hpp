#pragma once

#include <millrace/millrace.hpp>

#include <chrono>
#include <functional>
#include <map>
#include <string>

namespace bench {

namespace mr = millrace;

/// The KEY=VALUE words of one request from the driver.
class arguments {
public:
    std::map<std::string, std::string> values;

    [[nodiscard]] const std::string& text(const std::string& key) const { return values.at(key); }
    [[nodiscard]] bool has(const std::string& key) const { return values.contains(key); }
    [[nodiscard]] std::size_t number(const std::string& key) const { return std::stoull(text(key)); }

    /// A context with the requested threads and backend. It is kept between requests, as in a server.
    [[nodiscard]] mr::context& context() const;
};

/// One run. All contenders of a benchmark must give the same `answer`.
struct measurement {
    double value = 0; ///< Seconds, unless the benchmark names another unit.
    std::string answer;
    std::map<std::string, double> details;
};

using contender = std::function<measurement(const arguments&)>;
using registry = std::map<std::string, contender>;

class stopwatch {
public:
    [[nodiscard]] double seconds() const {
        return std::chrono::duration<double>{std::chrono::steady_clock::now() - start_}.count();
    }

private:
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// Times a function that gives an integer.
template <std::invocable Work>
measurement timed(Work work) {
    const stopwatch watch;
    const auto answer = work();
    return {watch.seconds(), std::to_string(answer), {}};
}

/// Makes the compiler assume that `value` is read and written.
template <class T>
void keep(T& value) {
    asm volatile("" : : "g"(&value) : "memory");
}

/// In seconds.
double percentile_99(std::vector<std::chrono::duration<double>> times);

/// The process's peak resident memory so far.
double peak_megabytes();

/// Raises the limit on open descriptors as far as it may go.
void allow_all_descriptors();

/// Reads a file through once with pread, and gives its size.
std::uint64_t read_through(const std::string& path);

registry& contenders();

/// Each file has one at namespace scope, which adds its contenders before main() starts.
struct registration {
    explicit registration(void (&add)(registry&)) noexcept { add(contenders()); }
};

/// The sum of the bytes, each weighed by its position. fingerprints.py computes the same.
inline std::uint64_t text_fingerprint(std::string_view text) noexcept {
    std::uint64_t sum = 0;
    for (std::size_t at = 0; at < text.size(); ++at) sum += static_cast<unsigned char>(text[at]) * (at + 1);
    return sum;
}

} // namespace bench
