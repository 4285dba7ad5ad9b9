#pragma once

#include "workloads.hpp"

#include <chrono>
#include <concepts>
#include <iostream>
#include <string>

namespace bench {

/// Answers the driver's requests, as millrace-bench does. Each program here is built on its own, with
/// the compiler and flags that a user of its library would choose. Its argument is the number of threads.
template <std::invocable<int> Fib, std::invocable<long> Skynet>
int serve(Fib fib, Skynet skynet) {
    for (std::string line; std::getline(std::cin, line);) {
        const bool is_fib = line.starts_with("fib");
        const long leaves = is_fib ? 0 : std::stol(line.substr(line.find('=') + 1));
        const auto began = std::chrono::steady_clock::now();
        const long answer = is_fib ? fib(fib_number) : skynet(leaves);
        const std::chrono::duration<double> took = std::chrono::steady_clock::now() - began;
        std::cout << R"({"value":)" << took.count() << R"(,"answer":")" << answer << "\"}\n" << std::flush;
    }
    return 0;
}

} // namespace bench
