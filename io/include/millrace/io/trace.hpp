#pragma once

#include <millrace/io/io_error.hpp>
#include <millrace/runtime/executor.hpp>

#include <filesystem>
#include <memory>

namespace millrace {

/// While it lives, records what an executor's workers do: jobs, I/O, the stages of each chunk, steals and sleeps. At
/// its end it writes them as Chrome trace JSON, for Perfetto or chrome://tracing. Any thread may start or end a trace,
/// and blocks while the file is created or written.
class MILLRACE_API trace {
public:
    /// When `memory_bytes` are full, the oldest events give way. Throws io_error if the file cannot be
    /// created, and usage_error if the executor has a trace already.
    trace(executor& of, const std::filesystem::path& path, std::size_t memory_bytes = std::size_t{32} << 20U);
    trace(const trace&) = delete;
    trace& operator=(const trace&) = delete;
    /// Calls close(), and gives a failure to the executor's handler of unhandled errors.
    ~trace();

    /// Stops recording and writes the file, unless that has been done. Throws io_error.
    void close();

private:
    struct state;
    std::unique_ptr<state> state_;
};

} // namespace millrace
