#include "interleaving/explorer.hpp"

#include "scheduler/fence.hpp"

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <iostream>
#include <optional>
#include <random>
#include <utility>
#include <vector>

#include <sched.h>
#include <semaphore.h>

namespace test::explore {
namespace {

constexpr std::size_t most_steps = 1'000'000;

struct schedule {
    std::vector<std::size_t> delays; ///< At each of these choices, one runnable thread is passed over.
    std::optional<unsigned> seed;
};

struct participant {
    participant() { sem_init(&turn, 0, 0); }
    void wait_for_turn() {
        while (sem_wait(&turn) != 0) {}
    }

    void publish() {
        if (held_store) std::exchange(held_store, nullptr)();
    }

    sem_t turn{};
    std::function<void()> held_store;
    const std::function<bool()>* waits_for = nullptr;
    bool finished = false;
};

/// One execution. Only the thread whose turn it is touches it.
class execution {
public:
    explicit execution(const schedule& plan) : plan_{plan}, random_{plan.seed.value_or(0) + 1} {}

    /// Hands the turn on, and waits to get it back. Steps inside a waiter's test do not count.
    void choose(bool others_first) {
        if (std::exchange(choosing_, true)) return;
        if (++steps_ > most_steps) fail("livelock");
        runnable_.clear();
        for (std::size_t offset = 0; offset < threads.size(); ++offset) {
            const std::size_t index = (current + offset + (others_first ? 1 : 0)) % threads.size();
            const participant& each = threads[index];
            if (!each.finished && (each.waits_for == nullptr || (*each.waits_for)())) runnable_.push_back(index);
        }
        if (runnable_.empty()) fail("deadlock");
        const std::size_t next = runnable_[runnable_.size() > 1 ? passed_over() % runnable_.size() : 0];
        choosing_ = false;
        if (next == current) return;

        participant& self = threads[std::exchange(current, next)];
        const bool comes_back = !self.finished;
        sem_post(&threads[next].turn);
        if (comes_back) self.wait_for_turn();
    }

    std::deque<participant> threads{1};
    std::size_t current = 0;
    std::size_t choices = 0;

private:
    std::size_t passed_over() {
        const std::size_t choice = choices++;
        if (!plan_.seed) return static_cast<std::size_t>(std::ranges::count(plan_.delays, choice));
        return random_() % (2U << (*plan_.seed % 6)) == 0 ? random_() : 0;
    }

    [[noreturn]] void fail(const char* what) const {
        std::cerr << what << " with seed " << (plan_.seed ? std::to_string(*plan_.seed) : "none") << " and delays at";
        for (const std::size_t choice : plan_.delays) std::cerr << ' ' << choice;
        std::cerr << '\n';
        std::abort();
    }

    const schedule& plan_;
    std::mt19937 random_;
    std::vector<std::size_t> runnable_;
    std::size_t steps_ = 0;
    bool choosing_ = false;
};

std::optional<execution> running;
std::size_t fence_count = 0;

/// Gives the number of choices that it met.
std::size_t run(const schedule& plan, const std::function<void()>& scenario) {
    running.emplace(plan);
    scenario();
    const std::size_t choices = running->choices;
    running.reset();
    return choices;
}

std::size_t run_with_delays(schedule& plan, unsigned more, const std::function<void()>& scenario) {
    const std::size_t choices = run(plan, scenario);
    std::size_t runs = 1;
    for (std::size_t choice = plan.delays.empty() ? 0 : plan.delays.back(); more != 0 && choice < choices; ++choice) {
        plan.delays.push_back(choice);
        runs += run_with_delays(plan, more - 1, scenario);
        plan.delays.pop_back();
    }
    return runs;
}

} // namespace

void step() noexcept {
    if (running) running->choose(false);
}

void give_way() noexcept { running->choose(true); }

void wait_until(const std::function<bool()>& ready) noexcept {
    participant& self = running->threads[running->current];
    self.waits_for = &ready;
    running->choose(false);
    self.waits_for = nullptr;
}

std::size_t this_thread() noexcept { return running ? running->current : 0; }
void hold_store(std::function<void()> publish) noexcept {
    running->threads[running->current].held_store = std::move(publish);
}
std::size_t fences() noexcept { return fence_count; }

void publish_held_store() noexcept {
    if (running) running->threads[running->current].publish();
}

thread::thread(std::function<void()> body) : index_{running->threads.size()} {
    real_ = std::thread{[&self = running->threads.emplace_back(), body = std::move(body)] {
        self.wait_for_turn();
        body();
        self.publish();
        self.finished = true;
        running->choose(true);
    }};
}

void thread::join() {
    wait_until([this] { return running->threads[index_].finished; });
    real_.join();
}

std::size_t each_schedule(unsigned delays, unsigned seeds, const std::function<void()>& scenario) {
    // Handing a turn on is many times cheaper within one CPU.
    cpu_set_t here{};
    CPU_SET(sched_getcpu(), &here);
    sched_setaffinity(0, sizeof here, &here);

    schedule plan;
    const std::size_t runs = run_with_delays(plan, delays, scenario);
    for (plan.seed = 0; *plan.seed < seeds; ++*plan.seed) run(plan, scenario);
    return runs + seeds;
}

} // namespace test::explore

namespace millrace::detail {

bool can_fence_all_threads() noexcept { return true; }
void prepare_to_fence_all_threads() noexcept {}
void prepare_to_fence_all_threads_if_quick() noexcept {}

bool fence_all_threads() noexcept {
    test::explore::step();
    ++test::explore::fence_count;
    for (auto& each : test::explore::running->threads) each.publish();
    return true;
}

} // namespace millrace::detail
