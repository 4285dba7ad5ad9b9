#pragma once

#include <millrace/runtime/detail/promise.hpp>
#include <millrace/runtime/detail/tracing.hpp>

#include <array>
#include <atomic>
#include <chrono>

namespace millrace::detail {

enum class phase : std::uint8_t { plan, read, decode, scan, stitch, convert };
inline constexpr std::array<const char*, 6> phase_names{"plan", "read", "decode", "scan", "stitch", "convert"};

/// Stands in for a larger machine: each step of a lane takes as long as this says.
class virtual_machine {
public:
    [[nodiscard]] virtual std::size_t workers() const noexcept = 0;
    /// Schedules `lane` once it has spent the time of `step` on `bytes` of text.
    virtual void spend(promise_base& lane, phase step, std::size_t bytes) = 0;

protected:
    ~virtual_machine() = default;
};

/// Totals that the lanes add to and any thread may read.
struct flow_meter {
    std::array<std::atomic<std::int64_t>, 6> nanoseconds{};
    virtual_machine* simulated = nullptr;

    [[nodiscard]] std::chrono::nanoseconds time_in(phase step) const noexcept {
        return std::chrono::nanoseconds{nanoseconds[static_cast<std::size_t>(step)].load(std::memory_order_relaxed)};
    }
};

/// Times the steps of one lane. Without a meter or a trace it does nothing.
class stopwatch {
public:
    /// Suspends only on a virtual machine.
    struct [[nodiscard]] lap_operation {
        virtual_machine* simulated;
        phase step;
        std::size_t bytes;

        [[nodiscard]] bool await_ready() const noexcept { return simulated == nullptr; }
        template <task_promise Promise>
        void await_suspend(std::coroutine_handle<Promise> lane) const {
            simulated->spend(lane.promise(), step, bytes);
        }
        void await_resume() const noexcept {}
    };

    explicit stopwatch(flow_meter* meter) noexcept : meter_{meter} {}

    void restart() noexcept {
        if (meter_ != nullptr) since_ = std::chrono::steady_clock::now();
    }

    lap_operation lap(phase step, std::size_t bytes) noexcept {
        trace_stage(phase_names[static_cast<std::size_t>(step)], bytes);
        if (meter_ == nullptr) return {nullptr, step, bytes};
        const auto began = since_;
        restart();
        meter_->nanoseconds[static_cast<std::size_t>(step)].fetch_add(std::chrono::nanoseconds{since_ - began}.count(),
                                                                      std::memory_order_relaxed);
        return {meter_->simulated, step, bytes};
    }

private:
    flow_meter* meter_;
    std::chrono::steady_clock::time_point since_;
};

} // namespace millrace::detail
