#include "diagnostics/freeze.hpp"
#include "scheduler/fence.hpp"
#include "scheduler/platform.hpp"
#include "scheduler/worker.hpp"

#include <millrace/runtime/detail/activity.hpp>

#include <algorithm>
#include <condition_variable>
#include <thread>

#include <pthread.h>

namespace millrace::detail {

std::atomic<bool> dump_in_progress{false};

namespace {

/// Never destroyed: a worker may still run while the process exits.
struct dump_gate {
    std::mutex one_dump;
    std::chrono::steady_clock::time_point next_dump;
    std::mutex lock;
    std::condition_variable opened;
    std::uint64_t dumps_ended = 0;

    static dump_gate& get() {
        static dump_gate* const gate = make();
        return *gate;
    }

    static dump_gate* make() {
#ifndef _WIN32
        // A forked child has no thread that would end a dump which its parent began.
        pthread_atfork([] { get().one_dump.lock(); }, [] { get().one_dump.unlock(); }, [] { get().one_dump.unlock(); });
#endif
        return new dump_gate;
    }
};

[[gnu::noinline, gnu::cold]] std::int64_t simulated_now_ns(const worker& self) noexcept {
    return self.simulated->time().time_since_epoch() / std::chrono::nanoseconds{1};
}

} // namespace

void activity::wait_for(wait_note& note) noexcept {
    const worker* const self = worker::current();
    note.since_ns = self != nullptr && self->simulated != nullptr ? simulated_now_ns(*self) : coarse_now_ns();
    word_.store(reinterpret_cast<std::uintptr_t>(&note) + 1, std::memory_order_release);
}

// Only the present dump can have seen the caller waiting, so the caller need not wait for a later dump.
void wait_for_dump() noexcept {
    dump_gate& gate = dump_gate::get();
    std::unique_lock guard{gate.lock};
    const std::uint64_t before = gate.dumps_ended;
    gate.opened.wait(guard, [&] { return gate.dumps_ended != before || !dump_in_progress.load(); });
}

freeze::freeze() : one_dump_{dump_gate::get().one_dump} {
    prepare_to_fence_all_threads();
    std::this_thread::sleep_until(dump_gate::get().next_dump);
    began_ = std::chrono::steady_clock::now();
    dump_in_progress.store(true, std::memory_order_seq_cst);
    // Where the system will not fence for us, time does: a store leaves its core within microseconds.
    if (!fence_all_threads()) std::this_thread::sleep_for(std::chrono::milliseconds{2});
}

freeze::~freeze() {
    dump_gate& gate = dump_gate::get();
    {
        const std::lock_guard guard{gate.lock};
        ++gate.dumps_ended;
        dump_in_progress.store(false, std::memory_order_release);
    }
    gate.opened.notify_all();
    const auto now = std::chrono::steady_clock::now();
    gate.next_dump = now + std::clamp<std::chrono::nanoseconds>(now - began_, std::chrono::microseconds{100},
                                                                std::chrono::milliseconds{100});
}

} // namespace millrace::detail
