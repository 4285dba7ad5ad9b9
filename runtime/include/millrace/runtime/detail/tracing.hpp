#pragma once

#include <millrace/export.hpp>

#include <cstddef>
#include <functional>
#include <memory>
#include <string_view>

namespace millrace::detail {

class scheduler;

/// Ends a stage of a task's work. The stage began where the previous stage ended, or where the task was resumed. `name`
/// must be a literal. Without a trace, it does nothing.
MILLRACE_API void trace_stage(const char* name, std::size_t bytes) noexcept;

/// Has an executor's workers record what they do. It may outlive the executor.
class MILLRACE_API trace_recording {
public:
    /// Throws usage_error if that executor is being recorded already.
    trace_recording(scheduler& owner, std::size_t memory_bytes);
    trace_recording(const trace_recording&) = delete;
    trace_recording& operator=(const trace_recording&) = delete;
    ~trace_recording();

    /// Stops recording, and gives `write` the Chrome trace JSON piece by piece.
    void finish(const std::function<void(std::string_view)>& write);

    /// Gives the current exception to the executor's handler of unhandled errors.
    void report_failure() const noexcept;

private:
    struct state;
    std::unique_ptr<state> state_;
};

} // namespace millrace::detail
