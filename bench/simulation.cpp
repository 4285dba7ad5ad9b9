// A simulation of machines with more cores than this one. The real flow reads a real table on one thread,
// with as many lanes as the simulated machine has workers. Each step of a lane, and each delivery, takes
// as long in virtual time as it took here in a run on one thread. Memory bandwidth and cache misses
// between cores are not modelled.

#include "contender.hpp"
#include "flow/read/table_reader.hpp"

#include <fstream>
#include <queue>

namespace bench {
namespace {

using mr::detail::phase;

struct stage_costs {
    std::array<double, 6> seconds_a_byte{}; ///< By phase. Planning takes its seconds once.
    double seconds_a_batch = 0;             ///< All that the lanes do not account for, taken as serial.
    double batch_bytes = 0;                 ///< Of text, when these were measured.
};

class simulated_machine final : public mr::detail::virtual_machine {
public:
    simulated_machine(std::size_t workers, const stage_costs& costs) noexcept : workers_{workers}, costs_{costs} {}

    [[nodiscard]] std::size_t workers() const noexcept override { return workers_; }

    void spend(mr::detail::promise_base& lane, phase step, std::size_t bytes) override {
        const double amount = step == phase::plan ? 1 : static_cast<double>(bytes);
        sleepers_.emplace(now_ + costs_.seconds_a_byte[static_cast<std::size_t>(step)] * amount, &lane);
    }

    struct delivery {
        simulated_machine* machine;

        [[nodiscard]] bool await_ready() const noexcept { return machine == nullptr; }
        template <mr::detail::task_promise Promise>
        void await_suspend(std::coroutine_handle<Promise> consumer) const {
            machine->sleepers_.emplace(machine->now_ + machine->costs_.seconds_a_batch, &consumer.promise());
        }
        void await_resume() const noexcept {}
    };

    /// Gives the virtual time at which the last task ended.
    double run(mr::executor& driven) {
        for (driven.run_for(std::chrono::hours{1}); !sleepers_.empty(); driven.run_for(std::chrono::hours{1})) {
            mr::detail::promise_base* next = nullptr;
            std::tie(now_, next) = sleepers_.top();
            sleepers_.pop();
            mr::detail::schedule(*next);
        }
        return now_;
    }

private:
    using sleeper = std::pair<double, mr::detail::promise_base*>;

    std::size_t workers_;
    stage_costs costs_;
    double now_ = 0;
    std::priority_queue<sleeper, std::vector<sleeper>, std::greater<>> sleepers_;
};

struct stream_totals {
    std::size_t rows = 0;
    std::size_t batches = 0;
};

mr::task<stream_totals> stream_table(mr::source from, std::shared_ptr<mr::detail::flow_meter> meter,
                                     simulated_machine* machine, std::size_t chunk_bytes = 0) {
    mr::table_options options;
    options.chunk_bytes = chunk_bytes;
    mr::detail::table_reader reader{options, std::move(meter)};
    stream_totals totals;
    co_await reader.open(std::move(from));
    while (const auto rows = co_await reader.next()) {
        totals.rows += rows->row_count();
        ++totals.batches;
        co_await simulated_machine::delivery{machine};
    }
    co_await reader.close();
    co_return totals;
}

stage_costs measure_costs(const std::string& path, std::size_t chunk_bytes) {
    const auto bytes = static_cast<double>(read_through(path));
    mr::context driven{{.threads = mr::caller_driven}};
    driven.block_on(stream_table(path, nullptr, nullptr, chunk_bytes));
    const auto meter = std::make_shared<mr::detail::flow_meter>();
    const stopwatch watch;
    const stream_totals totals = driven.block_on(stream_table(path, meter, nullptr, chunk_bytes));
    double rest = watch.seconds();
    stage_costs costs;
    for (std::size_t index = 0; index < costs.seconds_a_byte.size(); ++index) {
        const auto step = static_cast<phase>(index);
        const double seconds = std::chrono::duration<double>{meter->time_in(step)}.count();
        costs.seconds_a_byte[index] = seconds / (step == phase::plan ? 1 : bytes);
        rest -= seconds;
    }
    costs.seconds_a_batch = std::max(rest, 0.0) / static_cast<double>(totals.batches);
    costs.batch_bytes = bytes / static_cast<double>(totals.batches);
    return costs;
}

/// The table's rows `times` times, under one header.
std::string repeated_table(const std::string& path, std::size_t times) {
    std::string text(std::filesystem::file_size(path), '\0');
    std::ifstream{path, std::ios::binary}.read(text.data(), static_cast<std::streamsize>(text.size()));
    const std::size_t size = text.size();
    const std::size_t body = text.find('\n') + 1;
    text.reserve(size * times);
    while (--times != 0) text.append(text, body, size - body);
    return text;
}

struct simulated_run {
    double seconds;
    stream_totals totals;
};

simulated_run run_on(std::size_t workers, const stage_costs& costs, const std::string& text) {
    simulated_machine machine{workers, costs};
    const auto meter = std::make_shared<mr::detail::flow_meter>();
    meter->simulated = &machine;
    mr::executor driven{{.threads = mr::caller_driven}};
    const auto load = driven.spawn(stream_table(mr::source::borrow(text), meter, &machine));
    const double seconds = machine.run(driven);
    return {seconds, load.get()};
}

/// The value is the speed-up of 32 workers over one, and the details are those of other numbers.
measurement simulate(const arguments& request) {
    stage_costs costs = measure_costs(request.text("file"), 0);
    const std::string text = repeated_table(request.text("file"), request.number("times"));
    const simulated_run alone = run_on(1, costs, text);
    double alone_seconds = alone.seconds;
    measurement result{0, std::to_string(alone.totals.rows), {}};
    for (const std::size_t workers : {8, 32}) {
        simulated_run run = run_on(workers, costs, text);
        // The flow chooses its chunks by the number of workers, and their size changes what a byte costs.
        const std::size_t chunk_bytes = text.size() / run.totals.batches;
        if (std::abs(static_cast<double>(chunk_bytes) / costs.batch_bytes - 1) > 0.25) {
            costs = measure_costs(request.text("file"), chunk_bytes);
            run = run_on(workers, costs, text);
            // A byte that has become cheaper, if only by noise, must not count as a gain from more workers.
            alone_seconds = std::min(alone_seconds, run_on(1, costs, text).seconds);
        }
        if (run.totals.rows != alone.totals.rows) throw std::logic_error{"more workers gave another number of rows"};
        result.details[std::to_string(workers) + " workers"] = alone_seconds / run.seconds;
    }
    result.value = result.details.at("32 workers");
    return result;
}

void add_simulation(registry& all) { all["simulate"] = simulate; }

const registration simulation_contenders{add_simulation};

} // namespace
} // namespace bench
