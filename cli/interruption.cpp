#include "interruption.hpp"

#include <millrace/io/signal_set.hpp>
#include <millrace/runtime/when_any.hpp>

#include <csignal>

namespace millrace::cli {
namespace {

/// Lists the signals that end the command. A signal that is ignored, as under nohup, stays ignored.
std::vector<int> ending_signals() {
    std::vector<int> numbers{SIGINT, SIGTERM};
#ifdef SIGHUP
    numbers.push_back(SIGHUP);
#endif
    std::erase_if(numbers, [](int number) {
        const auto before = std::signal(number, SIG_IGN);
        std::signal(number, before);
        return before == SIG_IGN;
    });
    return numbers;
}

/// Returns the signal's number, or zero if the work has ended by itself.
task<int> first_signal_during(task<void> work, std::vector<int> numbers) {
    const signal_set signals{numbers};
    const std::variant<std::monostate, int> first = co_await when_any(std::move(work), signals.next());
    co_return first.index() == 1 ? std::get<1>(first) : 0;
}

} // namespace

int run_until_signal(context& on, task<void> work) {
    return on.block_on(first_signal_during(std::move(work), ending_signals()));
}

void run_until_interrupted(context& on, task<void> work) {
    const int number = run_until_signal(on, std::move(work));
    if (number == 0) return;
    std::raise(number);
    throw cancelled{};
}

} // namespace millrace::cli
