#include "scheduler/platform.hpp"

#include <algorithm>
#include <chrono>
#include <ctime>
#include <fstream>

#include <pthread.h>
#include <sched.h>

namespace millrace::detail {
namespace {

/// The kernel's numbers do not follow the program's locale, in which a space may group digits.
std::ifstream open_kernel_file(const std::filesystem::path& path) {
    std::ifstream file;
    file.imbue(std::locale::classic());
    file.open(path);
    return file;
}

std::optional<std::size_t> quota_in(const std::filesystem::path& group) {
    long long quota = 0;
    long long period = 0;
    // An unlimited group says "max" in v2 and -1 in v1.
    if (!(open_kernel_file(group / "cpu.max") >> quota >> period)) {
        open_kernel_file(group / "cpu.cfs_quota_us") >> quota;
        open_kernel_file(group / "cpu.cfs_period_us") >> period;
    }
    if (quota <= 0 || period <= 0) return std::nullopt;
    return static_cast<std::size_t>((quota + period - 1) / period);
}

} // namespace

std::optional<std::size_t> cgroup_cpu_limit(const std::filesystem::path& membership,
                                            const std::filesystem::path& mount) {
    std::optional<std::size_t> limit;
    std::ifstream lines = open_kernel_file(membership);
    for (std::string id, controllers, group;
         std::getline(lines, id, ':') && std::getline(lines, controllers, ':') && std::getline(lines, group);) {
        if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos) continue;
        for (auto below = std::filesystem::path{group}.relative_path();; below = below.parent_path()) {
            if (const auto quota = quota_in(mount / controllers / below))
                limit = std::min(*quota, limit.value_or(*quota));
            if (below.empty()) break;
        }
    }
    return limit;
}

std::size_t usable_cpu_count() {
    std::size_t count = std::thread::hardware_concurrency();
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) count = static_cast<std::size_t>(CPU_COUNT(&allowed));
    count = std::min(count, cgroup_cpu_limit("/proc/self/cgroup", "/sys/fs/cgroup").value_or(count));
#endif
    return std::max<std::size_t>(count, 1);
}

std::int64_t coarse_now_ns() noexcept {
#ifdef CLOCK_MONOTONIC_COARSE
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return std::int64_t{now.tv_sec} * 1'000'000'000 + now.tv_nsec;
#else
    return std::chrono::steady_clock::now().time_since_epoch() / std::chrono::nanoseconds{1};
#endif
}

void name_thread([[maybe_unused]] std::thread::native_handle_type thread,
                 [[maybe_unused]] const std::string& name) noexcept {
#ifdef __linux__
    pthread_setname_np(thread, name.c_str());
#endif
}

} // namespace millrace::detail
