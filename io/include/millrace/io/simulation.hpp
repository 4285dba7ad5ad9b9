#pragma once

#include <millrace/io/context.hpp>

#include <chrono>
#include <cstdint>
#include <optional>

namespace millrace {
namespace detail {
class simulated_backend;
} // namespace detail

struct simulation_options {
    std::uint64_t seed = 0;
    /// Each packet takes between half of this time and all of it.
    std::chrono::duration<double> latency = std::chrono::milliseconds{1};
    /// For each piece that is written to a connection, the chance that the connection is reset instead. For each
    /// datagram, the chance that it is lost.
    double reset_chance = 0;
    /// Whether a read of a file may give fewer bytes than the file has, as it may on a network file system.
    bool short_file_reads = false;
    /// When the clock would pass this, block_on throws deadlock. The limit exposes a hang that is hidden by a timer
    /// that never stops.
    std::optional<std::chrono::duration<double>> time_limit{};
    /// The budget of reads and writes, which here must not depend on the machine.
    std::size_t memory_bytes = std::size_t{1} << 30U;
};

/// A context for tests, in which the seed alone decides which task runs next, how long each packet takes and when
/// each file operation and blocking call completes. Its clock jumps to the next timer when nothing can run, and its
/// sockets are in memory. If nothing can run and no timer is left, block_on cancels every job and throws deadlock.
///
/// A simulation starts no thread, and must be made, used and destroyed on one thread. While it lives, now() and the
/// sockets that this thread makes outside tasks are the simulation's too.
class MILLRACE_API simulation : public context {
public:
    simulation();
    /// Throws usage_error for a negative latency, or a chance outside 0 to 1.
    explicit simulation(simulation_options options);

    [[nodiscard]] std::uint64_t seed() const noexcept { return seed_; }
    /// How far the clock has moved.
    [[nodiscard]] std::chrono::nanoseconds elapsed() const noexcept;

    /// Holds back all that is sent to or from `port`, new connections too, until heal(). Datagrams are lost.
    void partition(std::uint16_t port);
    void heal(std::uint16_t port);

    /// Lets `successes` more file operations succeed, and makes the one after them fail with EIO.
    void fail_file_operation(std::uint64_t successes = 0) noexcept;

private:
    simulation(const simulation_options& options, detail::simulated_backend*&& made);

    detail::simulated_backend* backend_;
    std::uint64_t seed_;
};

/// Calls `test` with a new simulation for each seed from zero to `seeds - 1`, or only for the seed that the environment
/// variable MILLRACE_SEED names. It stops at the first exception, and throws an error that has the exception's message
/// and the seed, with the exception nested in it. For a deadlock that error is a deadlock.
MILLRACE_API void simulate(std::uint64_t seeds, const detail::plain_function<void(simulation&)>& test);

/// This overload takes other options. `options.seed` is the first seed to be tried.
MILLRACE_API void simulate(std::uint64_t seeds, simulation_options options,
                           const detail::plain_function<void(simulation&)>& test);

} // namespace millrace
