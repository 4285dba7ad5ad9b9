#include "diagnostics/trace_json.hpp"
#include "jobs/error_sink.hpp"
#include "scheduler/scheduler.hpp"

#include <millrace/runtime/detail/tracing.hpp>

namespace millrace::detail {

struct trace_recording::state {
    ~state() { stop(); }

    void stop() const noexcept {
        for (std::size_t index = 0; index < taps.size(); ++index) taps[index]->close(logs[index]);
    }

    std::vector<trace_log> logs;
    std::vector<std::shared_ptr<trace_tap>> taps;
    std::shared_ptr<error_sink> errors;
    std::int64_t begin_ns = trace_event::now_ns();
};

trace_recording::trace_recording(scheduler& owner, std::size_t memory_bytes) : state_{std::make_unique<state>()} {
    state_->errors = owner.errors();
    const std::size_t workers = owner.worker_count();
    for (std::size_t index = 0; index < workers; ++index)
        state_->logs.emplace_back(memory_bytes / workers, owner.simulated() != nullptr);
    for (std::size_t index = 0; index < workers; ++index) {
        if (!state_->taps.emplace_back(owner.worker_at(index).tap)->open(state_->logs[index]))
            throw usage_error{"this executor is being traced already; end that trace first"};
    }
}

trace_recording::~trace_recording() = default;

void trace_recording::finish(const std::function<void(std::string_view)>& write) {
    state_->stop();
    write_trace_json(state_->logs, state_->begin_ns, trace_event::now_ns(), write);
}

void trace_recording::report_failure() const noexcept { state_->errors->report(std::current_exception()); }

} // namespace millrace::detail
