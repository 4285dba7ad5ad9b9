#include "backend/simulated/simulated_backend.hpp"

#include <millrace/detail/printable.hpp>
#include <millrace/io/simulation.hpp>

#include <charconv>
#include <cstdio>
#include <cstdlib>

namespace millrace {
namespace {

simulation_options checked_simulation(const simulation_options& options) {
    if (!(options.latency.count() >= 0 && options.latency <= std::chrono::years{1}))
        throw usage_error{"a simulation's latency must lie between zero and a year"};
    if (!(options.reset_chance >= 0 && options.reset_chance <= 1))
        throw usage_error{"a simulation's reset_chance must lie between 0 and 1"};
    return options;
}

std::optional<std::uint64_t> seed_to_replay() {
    const char* const given = std::getenv("MILLRACE_SEED"); // NOLINT(concurrency-mt-unsafe): nothing here sets it
    const std::string_view text = given != nullptr ? given : "";
    if (text.empty()) return std::nullopt;
    std::uint64_t seed = 0;
    const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), seed);
    if (fault != std::errc{} || end != text.data() + text.size())
        throw usage_error{"MILLRACE_SEED must be a whole number, and is " + detail::in_quotes(text)};
    return seed;
}

std::string failure_heading(std::uint64_t seed) {
    const std::string number = std::to_string(seed);
    return "the simulation failed with seed " + number + " (MILLRACE_SEED=" + number + " runs it alone)";
}

} // namespace

simulation::simulation() : simulation{simulation_options{}} {}
simulation::simulation(simulation_options options) : simulation{checked_simulation(options), nullptr} {}

// The base is built first, so the backend's address waits in `made` until our member exists.
simulation::simulation(const simulation_options& options, detail::simulated_backend*&& made)
    : context{{.threads = caller_driven, .memory_bytes = options.memory_bytes},
              "simulation",
              [&](std::size_t /*workers*/) {
                  auto backend = std::make_unique<detail::simulated_backend>(options);
                  made = backend.get();
                  return backend;
              }},
      backend_{made}, seed_{options.seed} {}

std::chrono::nanoseconds simulation::elapsed() const noexcept { return backend_->elapsed(); }
void simulation::partition(std::uint16_t port) { backend_->network().partition(port); }
void simulation::heal(std::uint16_t port) { backend_->network().heal(port); }
void simulation::fail_file_operation(std::uint64_t successes) noexcept { backend_->fail_file_operation(successes); }

void simulate(std::uint64_t seeds, const detail::plain_function<void(simulation&)>& test) { simulate(seeds, {}, test); }

void simulate(std::uint64_t seeds, simulation_options options, const detail::plain_function<void(simulation&)>& test) {
    if (const std::optional<std::uint64_t> only = seed_to_replay()) {
        options.seed = *only;
        seeds = 1;
    }
    for (; seeds != 0; --seeds, ++options.seed) {
        simulation world{options};
        try {
            test(world);
        } catch (const deadlock& stuck) {
            throw deadlock{failure_heading(options.seed) + ": " + stuck.what()};
        } catch (const std::exception& failure) {
            std::throw_with_nested(error{failure_heading(options.seed) + ": " + failure.what()});
        } catch (...) { // A test framework's own exception has no message, and must reach the framework as it is.
            static_cast<void>(std::fprintf(stderr, "millrace: %s\n", failure_heading(options.seed).c_str()));
            throw;
        }
    }
}

} // namespace millrace
