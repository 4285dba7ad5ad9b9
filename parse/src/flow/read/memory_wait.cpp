#include "flow/read/memory_wait.hpp"

#include <millrace/runtime/timer.hpp>

namespace millrace::detail {

// Waiters poll after a pause, and are never woken. Polling keeps a release of memory to two subtractions, and a waiter
// needs a timer anyway, to notice that a holder has stalled.
task<bool> wait_for_memory(memory_account& account, std::size_t bytes) {
    constexpr std::chrono::milliseconds pause{5};
    const std::unique_ptr<memory_account, void (*)(memory_account*)> waiting{
        &account, [](memory_account* waiter) { waiter->stop_waiting(); }};
    do {
        const memory_account::verdict answer = account.ask(bytes, now());
        if (answer != memory_account::verdict::wait) co_return answer == memory_account::verdict::go_on;
        co_await sleep_for(pause);
    } while (!account.has_room(bytes));
    co_return true;
}

} // namespace millrace::detail
