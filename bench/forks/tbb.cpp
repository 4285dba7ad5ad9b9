#include "serve.hpp"
#include "with_tbb.hpp"

int main(int /*argc*/, char** argv) {
    tbb::task_arena arena{std::stoi(argv[1])};
    return bench::serve([&](int n) { return arena.execute([&] { return bench::fib_tbb(n); }); },
                        [&](long leaves) { return arena.execute([&] { return bench::skynet_tbb(0, leaves); }); });
}
