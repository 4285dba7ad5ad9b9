#pragma once

#include <millrace/export.hpp>
#include <millrace/runtime/priority.hpp>

#include <chrono>
#include <cstdint>
#include <source_location>
#include <string>
#include <string_view>
#include <vector>

namespace millrace {

enum class task_state : std::uint8_t {
    running, ///< On a worker now.
    ready,   ///< It needs only a worker.
    waiting,
};

/// Which job something is about.
struct job_origin {
    job_origin() noexcept {} // NOLINT(modernize-use-equals-default): g++ 12 miscompiles aggregates in co_await

    std::uint64_t id = 0; ///< Unique in the process. Zero where no job is to blame.
    std::string name;     ///< Its job_name, if it has one.
    std::source_location spawned;
};

/// One coroutine in a job's tree of awaits.
struct await_report {
    await_report() noexcept {} // NOLINT(modernize-use-equals-default): see job_origin

    std::size_t depth = 0; ///< The awaiter is the nearest earlier entry with a smaller depth.
    std::string function;
    std::string file;
    std::uint32_t line = 0; ///< Of its co_await or, if it is not suspended at one, of its definition.
    task_state state = task_state::waiting;

    // Only a leaf that waits has these.
    std::string waits_for;
    std::vector<std::uint64_t> waits_for_jobs; ///< The lock's holder, the awaited job, or a group's jobs.
    std::chrono::nanoseconds waited{};
};

/// What one live job is doing.
struct task_report : job_origin {
    task_report() noexcept {} // NOLINT(modernize-use-equals-default): see job_origin

    task_state state = task_state::waiting; ///< The most active of its coroutines' states.
    priority level = priority::normal;
    std::vector<await_report> awaits; ///< Each coroutine is followed by those that it awaits.
    /// If the job is in a cycle of jobs that wait for each other, this is the id of the next job. Otherwise it is zero.
    std::uint64_t next_in_cycle = 0;
};

MILLRACE_API std::string_view to_string(task_state state) noexcept;
MILLRACE_API std::string to_string(const task_report& report);
/// Cycles come first. Jobs with identical stacks are printed once, with a count.
MILLRACE_API std::string to_string(const std::vector<task_report>& reports);

} // namespace millrace
