#include "serve.hpp"
#include "with_millrace.hpp"

#include <millrace/runtime/executor.hpp>

int main(int /*argc*/, char** argv) {
    millrace::executor pool{{.threads = std::stoul(argv[1])}};
    return bench::serve([&](int n) { return pool.block_on(bench::fib(n)); },
                        [&](long leaves) { return pool.block_on(bench::skynet(leaves)); });
}
