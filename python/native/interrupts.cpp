#include "interrupts.hpp"

#include <atomic>
#include <csignal>

namespace native {
namespace {

using moment = std::chrono::steady_clock::time_point;

std::atomic<moment> last_interrupt{moment::min()};
thread_local moment heeded_since = moment::max();
struct sigaction next_handler{};

void note_interrupt(int number, siginfo_t* details, void* context) {
    last_interrupt.store(std::chrono::steady_clock::now(), std::memory_order_relaxed);
    if ((next_handler.sa_flags & SA_SIGINFO) != 0) {
        next_handler.sa_sigaction(number, details, context);
    } else {
        next_handler.sa_handler(number);
    }
}

} // namespace

void watch_interrupts() noexcept {
    struct sigaction present{};
    if (sigaction(SIGINT, nullptr, &present) != 0 || present.sa_handler == SIG_DFL || present.sa_handler == SIG_IGN)
        return;
    // Any other handler may have been put in front of ours, and the two would call each other for ever.
    if (next_handler.sa_handler != nullptr && present.sa_handler != next_handler.sa_handler) return;
    next_handler = present;
    present.sa_sigaction = note_interrupt;
    present.sa_flags |= SA_SIGINFO;
    sigaction(SIGINT, &present, nullptr);
}

heeding_interrupts::heeding_interrupts(moment since) noexcept { heeded_since = since; }
heeding_interrupts::~heeding_interrupts() { heeded_since = moment::max(); }

bool was_interrupted() noexcept { return last_interrupt.load(std::memory_order_relaxed) > heeded_since; }

} // namespace native
