#include "diagnostics/dump.hpp"

#include "diagnostics/freeze.hpp"
#include "jobs/error_sink.hpp"
#include "jobs/job_group.hpp"
#include "jobs/job_plan.hpp"
#include "jobs/job_runner.hpp"
#include "scheduler/scheduler.hpp"

#include <millrace/detail/assert.hpp>
#include <millrace/runtime/detail/external_wait.hpp>

#include <algorithm>
#include <unordered_map>

namespace millrace::detail {
namespace {

/// The least that must be copied of one coroutine while the program is held up.
struct copied_frame {
    std::source_location function;
    std::source_location place;
    std::size_t depth = 0;
    task_state state = task_state::waiting;
    std::string waits_for;
    std::vector<std::uint64_t> jobs;
    const void* monitor = nullptr;
    std::int64_t since_ns = 0;
};

struct copied_job {
    job_origin origin;
    priority level = priority::normal;
    const void* group_monitor = nullptr;
    std::vector<copied_frame> frames;
};

/// A coroutine with its activity, which is read only once since it may change.
struct sighting {
    const promise_base* task;
    std::uintptr_t word;
    std::size_t depth;
};

void copy_note(const wait_note& note, copied_frame& frame) {
    if (note.over.load(std::memory_order_relaxed)) {
        frame.state = task_state::ready;
        return;
    }
    frame.waits_for = note.what;
    for (const std::string& part : {std::string{note.subject != nullptr ? note.subject : ""},
                                    note.source != nullptr ? note.source->details() : std::string{}}) {
        if (!part.empty()) frame.waits_for += ' ' + part;
    }
    const std::uint64_t holder = note.holder != nullptr ? note.holder->load(std::memory_order_relaxed) : 0;
    if (holder != 0) frame.jobs.push_back(holder);
    frame.monitor = note.object;
    frame.since_ns = note.since_ns;
}

/// Pushes the children that have not ended, so that the eldest is on top. False if there are none.
bool push_children(const sighting& parent, std::vector<sighting>& pending) {
    const auto before = std::ssize(pending);
    const auto* child = reinterpret_cast<const promise_base*>(parent.word); // NOLINT(performance-no-int-to-ptr)
    for (; child != nullptr; child = child->join != nullptr ? child->awaiter : nullptr) {
        const std::uintptr_t word = child->doing.word();
        if (word != activity::ended) pending.push_back({child, word, parent.depth + 1});
    }
    std::reverse(pending.begin() + before, pending.end());
    return std::ssize(pending) != before;
}

copied_frame copy_frame(const sighting& seen, std::vector<sighting>& pending) {
    copied_frame frame;
    MILLRACE_ASSERT(dump_in_progress.load(std::memory_order_relaxed), "S1");
    frame.function = frame.place = seen.task->function;
    frame.depth = seen.depth;
    if (seen.word <= activity::ended) {
        frame.state = seen.word == activity::unstarted ? task_state::ready : task_state::running;
        return frame;
    }
    frame.place = seen.task->place;
    if (seen.word % 2 != 0) {
        copy_note(*reinterpret_cast<const wait_note*>(seen.word - 1), frame); // NOLINT(performance-no-int-to-ptr)
    } else if (seen.word == activity::yielding || !push_children(seen, pending)) {
        frame.state = task_state::ready;
    }
    return frame;
}

task_report make_report(copied_job& job, std::int64_t now_ns) {
    task_report report;
    static_cast<job_origin&>(report) = std::move(job.origin);
    report.level = job.level;
    report.state = job.frames.empty() ? task_state::running : task_state::waiting;
    report.awaits.reserve(job.frames.size());
    for (copied_frame& frame : job.frames) {
        await_report& each = report.awaits.emplace_back();
        each.depth = frame.depth;
        each.function = frame.function.function_name();
        each.file = frame.place.file_name();
        each.line = frame.place.line();
        each.state = frame.state;
        each.waits_for = std::move(frame.waits_for);
        each.waits_for_jobs = std::move(frame.jobs);
        if (frame.since_ns != 0) each.waited = std::chrono::nanoseconds{now_ns - frame.since_ns};
        report.state = std::min(report.state, frame.state);
    }
    return report;
}

/// Ends the description of a leaf with the first few of the jobs that it waits for.
void name_jobs(await_report& leaf, bool is_holder, const std::vector<task_report>& reports) {
    constexpr std::size_t most_named = 8;
    const std::size_t count = leaf.waits_for_jobs.size();
    for (std::size_t index = 0; index != std::min(count, most_named); ++index) {
        const std::uint64_t id = leaf.waits_for_jobs[index];
        const task_report* const other = find_report(reports, id);
        const char* const lead_in = is_holder ? " held by " : ": ";
        leaf.waits_for += (index == 0 ? lead_in : ", ") + job_label(id, other != nullptr ? other->name : std::string{});
    }
    if (count > most_named) leaf.waits_for += " and " + std::to_string(count - most_named) + " more";
}

} // namespace

struct job_inspector {
    static copied_job copy(const job_state& job, std::vector<sighting>& pending) {
        copied_job copied{job_runner::origin_of(job), job.scope_.level(), nullptr, {}};
        if (job.group_ != nullptr) copied.group_monitor = &job.group_->joiners;
        if (job.doing_.word() == activity::running) return copied; // It is ending.
        pending.push_back({job.task_, job.task_->doing.word(), 0});
        while (!pending.empty()) {
            const sighting seen = pending.back();
            pending.pop_back();
            copied.frames.push_back(copy_frame(seen, pending));
        }
        if (copied.frames.front().state == task_state::ready && job.unmet_.load(std::memory_order_relaxed) != 0)
            copy_dependencies(*job.plan_, copied.frames.front());
        return copied;
    }

    static void copy_dependencies(const job_plan& plan, copied_frame& frame) {
        frame.state = task_state::waiting;
        frame.waits_for = "the jobs that it comes after";
        frame.since_ns = plan.waiting_since_ns;
        for (const job_dependency& each : plan.dependencies) {
            if (!each.earlier->ready.is_open()) frame.jobs.push_back(each.earlier->id.load(std::memory_order_relaxed));
        }
    }
};

const task_report* find_report(const std::vector<task_report>& reports, std::uint64_t id) noexcept {
    const auto found = std::ranges::lower_bound(reports, id, {}, &task_report::id);
    return found != reports.end() && found->id == id ? &*found : nullptr;
}

std::vector<task_report> dump_jobs(scheduler& owner, std::uint64_t only_id) {
    std::vector<copied_job> jobs;
    if (only_id == 0) jobs.reserve(owner.jobs().size());
    {
        std::vector<sighting> pending;
        const freeze frozen;
        owner.jobs().for_each([&](const job_state& job) {
            if (only_id == 0 || job.id.load(std::memory_order_relaxed) == only_id)
                jobs.push_back(job_inspector::copy(job, pending));
        });
    }
    const std::int64_t now_ns = owner.time().now().time_since_epoch() / std::chrono::nanoseconds{1};
    std::ranges::sort(jobs, {}, [](const copied_job& job) { return job.origin.id; });

    std::unordered_map<const void*, std::vector<std::uint64_t>> members;
    std::vector<task_report> reports;
    reports.reserve(jobs.size());
    for (copied_job& job : jobs) {
        if (job.group_monitor != nullptr) members[job.group_monitor].push_back(job.origin.id);
        reports.push_back(make_report(job, now_ns));
    }
    for (std::size_t job = 0; job != jobs.size(); ++job) {
        for (std::size_t frame = 0; frame != jobs[job].frames.size(); ++frame) {
            await_report& leaf = reports[job].awaits[frame];
            const void* const monitor = jobs[job].frames[frame].monitor;
            const auto group = members.find(monitor);
            if (group != members.end()) leaf.waits_for_jobs = group->second;
            name_jobs(leaf, monitor != nullptr && group == members.end(), reports);
        }
    }
    mark_cycles(reports);
    return reports;
}

} // namespace millrace::detail
