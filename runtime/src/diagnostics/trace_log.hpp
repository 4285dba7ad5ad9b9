#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <cstring>
#include <memory>
#include <mutex>
#include <source_location>
#include <string_view>
#include <vector>

namespace millrace::detail {

enum class trace_kind : std::uint8_t {
    run_begins,
    run_ends,
    stage_ends,
    sleep_begins,
    sleep_ends,
    steal,
    wait_begins,
    wait_ends
};

/// One moment on one worker. Pairing moments into spans is left to whoever writes the trace.
struct trace_event {
    trace_kind kind;
    std::uint64_t number = 0;   ///< A job's id, a stage's bytes or a wait's address.
    const char* name = nullptr; ///< Lives as long as the program: a function, a stage or what is waited for.
    std::source_location spawned{};
    std::int64_t at_ns = now_ns();
    std::uint32_t text_bytes = 0; ///< Of a job's name or a wait's subject, which follows the event.

    static std::int64_t now_ns() noexcept;
};

/// A worker's latest events, in a ring of blocks that is made once. The oldest block gives way to the newest.
class trace_log {
public:
    /// A simulation's clock stands still while tasks run, so there each event is put a nanosecond after the last.
    trace_log(std::size_t memory_bytes, bool is_simulated);

    void add(trace_event event, std::string_view text) noexcept;

    /// Oldest first.
    template <std::invocable<const trace_event&, std::string_view> Visit>
    void for_each(Visit visit) const {
        for (std::size_t step = 1; step <= used_.size(); ++step) {
            const std::size_t block = (newest_ + step) % used_.size();
            const char* at = start_of(block);
            for (const char* const end = at + used_[block]; at != end;) {
                trace_event event{.kind = {}, .at_ns = 0};
                std::memcpy(&event, at, sizeof event);
                visit(event, std::string_view{at + sizeof event, event.text_bytes});
                at += sizeof event + event.text_bytes;
            }
        }
    }

    [[nodiscard]] bool has_dropped() const noexcept { return has_dropped_; }

private:
    static constexpr std::size_t block_bytes = 16384;
    static constexpr std::size_t most_text_bytes = 1024;

    [[nodiscard]] char* start_of(std::size_t block) const noexcept { return bytes_.get() + block * block_bytes; }

    std::vector<std::size_t> used_;
    std::unique_ptr<char[]> bytes_; ///< Not cleared, so that its pages cost nothing until they are used.
    std::size_t newest_ = 0;
    bool has_dropped_ = false;
    bool is_simulated_;
    std::int64_t last_ns_ = 0;
};

/// Where a worker's events go. Only a trace's start and end contend for its lock.
class trace_tap {
public:
    /// A hint that costs one load. add() finds out for certain.
    [[nodiscard]] bool is_open() const noexcept { return is_open_.load(std::memory_order_relaxed); }

    void mark(trace_kind kind) noexcept {
        if (is_open()) [[unlikely]]
            add(kind);
    }
    void add(const trace_event& event, std::string_view text = {}) noexcept;

    /// Returns false if the tap already has a log.
    [[nodiscard]] bool open(trace_log& log) noexcept;
    /// Once this returns, nothing more goes into `log`.
    void close(const trace_log& log) noexcept;

private:
    void add(trace_kind kind) noexcept;

    std::atomic<bool> is_open_{false};
    std::mutex mutex_;
    trace_log* log_ = nullptr;
};

class external_wait;
struct promise_base;
struct wait_note;

// What the runtime calls once it has found a tap open.
void trace_run(trace_tap& tap, const promise_base& task) noexcept;
void trace_wait(trace_tap& tap, const external_wait& wait, const wait_note& note, std::int64_t began_ns) noexcept;
void trace_wait_end(trace_tap& tap, const wait_note& note) noexcept;

} // namespace millrace::detail
