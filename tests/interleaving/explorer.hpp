#pragma once

#include <cstddef>
#include <functional>
#include <thread>

/// Runs real threads one at a time, and chooses which goes on at every atomic step.
///
/// So it explores sequentially consistent executions, but for store_unfenced(), which other threads see
/// as late as they may. Any other memory order that is too weak, or a compare_exchange_weak that fails
/// for no reason, is not among them.
/// A deadlock or a livelock prints its schedule and ends the program.
namespace test::explore {

/// Another thread may run here.
void step() noexcept;
/// Another thread runs here, if one can.
void give_way() noexcept;
/// Blocks this thread until `ready` gives true.
void wait_until(const std::function<bool()>& ready) noexcept;

std::size_t this_thread() noexcept;
/// Holds a store back until this thread's next one, or until any thread fences them all.
void hold_store(std::function<void()> publish) noexcept;
void publish_held_store() noexcept;
/// How often all threads have been fenced, in all runs.
std::size_t fences() noexcept;

class thread {
public:
    explicit thread(std::function<void()> body);
    void join();
    std::thread::native_handle_type native_handle() { return real_.native_handle(); }

private:
    std::size_t index_;
    std::thread real_;
};

/// Runs `scenario` under every schedule that departs at most `delays` times from running each thread
/// until it blocks, and then under `seeds` random ones. Gives the number of runs.
std::size_t each_schedule(unsigned delays, unsigned seeds, const std::function<void()>& scenario);

} // namespace test::explore
