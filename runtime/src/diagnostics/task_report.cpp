#include "jobs/error_sink.hpp"

#include <millrace/detail/printable.hpp>
#include <millrace/runtime/task_report.hpp>

#include <algorithm>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace millrace {
namespace {

using detail::printable;

/// Jobs that are printed as one.
using report_set = std::vector<const task_report*>;

constexpr std::size_t most_printed_names = 20;
constexpr std::size_t most_printed_waits = 3;
constexpr std::size_t deepest_indent = 32;

std::string label_of(const task_report& job) { return detail::job_label(job.id, job.name); }

std::string duration_text(std::chrono::nanoseconds time) {
    const auto milliseconds = time / std::chrono::milliseconds{1};
    if (milliseconds < 1000) return std::to_string(milliseconds) + " ms";
    return std::to_string(milliseconds / 1000) + '.' + std::to_string(milliseconds / 100 % 10) + " s";
}

/// What jobs must share to be printed as one: all but their names, what they wait for, and how long.
std::string stack_key(const task_report& job) {
    std::string key = std::to_string(job.next_in_cycle != 0 ? job.id : 0) + (job.level == priority::normal ? 'n' : 'b');
    key.append(job.spawned.file_name()).append(std::to_string(job.spawned.line()));
    for (const await_report& each : job.awaits) {
        key.append(1, '\0').append(std::to_string(each.depth)).append(to_string(each.state));
        key.append(each.function).append(each.file).append(std::to_string(each.line));
    }
    return key;
}

std::string heading_of(const report_set& jobs) {
    const task_report& first = *jobs.front();
    std::string text = label_of(first);
    if (jobs.size() > 1) {
        text = std::to_string(jobs.size()) + " jobs (" + text;
        std::unordered_set<std::string_view> names{"", first.name};
        std::size_t printed = 1;
        for (const task_report* job : jobs) {
            if (printed == most_printed_names || !names.insert(job->name).second) continue;
            text += ", " + label_of(*job);
            ++printed;
        }
        text += printed != jobs.size() ? ", ...)" : ")";
    }
    text += ", " + std::string{to_string(first.state)} + (first.level == priority::background ? ", background" : "");
    return text + ", spawned at " + printable(first.spawned.file_name()) + ':' + std::to_string(first.spawned.line());
}

std::string wait_text(const report_set& jobs, std::size_t frame) {
    std::vector<std::string_view> waits;
    std::chrono::nanoseconds longest{};
    bool has_more = false;
    for (const task_report* job : jobs) {
        const await_report& leaf = job->awaits[frame];
        longest = std::max(longest, leaf.waited);
        if (std::ranges::find(waits, leaf.waits_for) != waits.end()) continue;
        has_more = waits.size() == most_printed_waits;
        if (!has_more) waits.emplace_back(leaf.waits_for);
    }
    std::string text = "waits for " + printable(waits.front());
    for (std::size_t index = 1; index != waits.size(); ++index) text += "; or " + printable(waits[index]);
    return text + (has_more ? "; or others" : "") + (jobs.size() > 1 ? " (up to " : " (") + duration_text(longest) +
           ')';
}

bool is_same_frame(const await_report& one, const await_report& other) {
    return one.depth == other.depth && one.line == other.line && one.state == other.state &&
           one.function == other.function && one.file == other.file && one.waits_for == other.waits_for;
}

/// Returns, for each coroutine, the position after its last descendant.
std::vector<std::size_t> subtree_ends(const std::vector<await_report>& awaits) {
    std::vector<std::size_t> ends(awaits.size());
    for (std::size_t frame = awaits.size(); frame-- != 0;) {
        std::size_t end = frame + 1;
        while (end != awaits.size() && awaits[end].depth > awaits[frame].depth) end = ends[end];
        ends[frame] = end;
    }
    return ends;
}

void print_set(const report_set& jobs, std::string& text) {
    text += heading_of(jobs) + '\n';
    const std::vector<await_report>& awaits = jobs.front()->awaits;
    const std::vector<std::size_t> ends = subtree_ends(awaits);
    const auto subtree = [&](std::size_t frame) { return std::span{awaits}.subspan(frame, ends[frame] - frame); };
    std::vector<bool> is_repeat(awaits.size());
    for (std::size_t frame = 0; frame != awaits.size();) {
        if (is_repeat[frame]) {
            frame = ends[frame];
            continue;
        }
        // The children of a large when_all are mostly alike.
        std::size_t copies = 1;
        for (std::size_t next = ends[frame];
             next != awaits.size() && std::ranges::equal(subtree(frame), subtree(next), is_same_frame);
             next = ends[next]) {
            is_repeat[next] = true;
            ++copies;
        }
        const await_report& each = awaits[frame];
        const std::string indent(2 * (1 + std::min(each.depth, deepest_indent)), ' ');
        text += indent + (copies > 1 ? std::to_string(copies) + " times: " : "") + printable(each.function) + " at " +
                printable(each.file) + ':' + std::to_string(each.line);
        if (each.state != task_state::waiting) text += ", " + std::string{to_string(each.state)};
        if (!each.waits_for.empty()) text += '\n' + indent + "  " + wait_text(jobs, frame);
        text += '\n';
        ++frame;
    }
}

void print_cycles(const std::vector<task_report>& reports, std::string& text) {
    std::unordered_map<std::uint64_t, const task_report*> in_cycles;
    for (const task_report& job : reports) {
        if (job.next_in_cycle != 0) in_cycles.emplace(job.id, &job);
    }
    std::unordered_set<std::uint64_t> printed;
    for (const task_report& job : reports) {
        if (job.next_in_cycle == 0 || !printed.insert(job.id).second) continue;
        text += "cycle: " + label_of(job);
        const char* link = " waits for ";
        for (auto next = in_cycles.find(job.next_in_cycle); next != in_cycles.end();
             next = in_cycles.find(next->second->next_in_cycle)) {
            text += std::exchange(link, ", which waits for ") + label_of(*next->second);
            if (!printed.insert(next->first).second) break;
        }
        text += '\n';
    }
}

} // namespace

std::string_view to_string(task_state state) noexcept {
    if (state == task_state::running) return "running";
    return state == task_state::ready ? "ready" : "waiting";
}

std::string to_string(const task_report& report) {
    std::string text;
    print_set({&report}, text);
    return text;
}

std::string to_string(const std::vector<task_report>& reports) {
    std::vector<report_set> sets;
    std::unordered_map<std::string, std::size_t> positions;
    for (const task_report& job : reports) {
        const auto [position, is_new] = positions.try_emplace(stack_key(job), sets.size());
        if (is_new) sets.emplace_back();
        sets[position->second].push_back(&job);
    }
    std::string text = std::to_string(reports.size()) + (reports.size() == 1 ? " live job\n" : " live jobs\n");
    print_cycles(reports, text);
    for (const report_set& jobs : sets) print_set(jobs, text += '\n');
    return text;
}

} // namespace millrace
