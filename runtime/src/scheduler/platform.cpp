#include "scheduler/platform.hpp"

#include <algorithm>
#include <chrono>
#include <ctime>
#include <fstream>
#include <limits>

#include <pthread.h>
#include <sched.h>

#ifdef _WIN32
#include <windows.h>
#else
#include <sys/resource.h>
#include <unistd.h>
#endif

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

std::optional<std::size_t> memory_limit_in(const std::filesystem::path& group) {
    std::size_t bytes = 0;
    // An unlimited group says "max" in v2, and a number beyond any machine in v1.
    if (open_kernel_file(group / "memory.max") >> bytes || open_kernel_file(group / "memory.limit_in_bytes") >> bytes)
        return bytes;
    return std::nullopt;
}

std::optional<std::size_t> tightest_cgroup_limit(const std::filesystem::path& membership,
                                                 const std::filesystem::path& mount, const std::string& controller,
                                                 std::optional<std::size_t> (*limit_in)(const std::filesystem::path&)) {
    std::optional<std::size_t> limit;
    std::ifstream lines = open_kernel_file(membership);
    for (std::string id, controllers, group;
         std::getline(lines, id, ':') && std::getline(lines, controllers, ':') && std::getline(lines, group);) {
        if (!controllers.empty() && ("," + controllers + ",").find("," + controller + ",") == std::string::npos)
            continue;
        for (auto below = std::filesystem::path{group}.relative_path();; below = below.parent_path()) {
            if (const auto found = limit_in(mount / controllers / below))
                limit = std::min(*found, limit.value_or(*found));
            if (below.empty()) break;
        }
    }
    return limit;
}

} // namespace

std::optional<std::size_t> cgroup_cpu_limit(const std::filesystem::path& membership,
                                            const std::filesystem::path& mount) {
    return tightest_cgroup_limit(membership, mount, "cpu", quota_in);
}

std::optional<std::size_t> cgroup_memory_limit(const std::filesystem::path& membership,
                                               const std::filesystem::path& mount) {
    return tightest_cgroup_limit(membership, mount, "memory", memory_limit_in);
}

std::uint64_t usable_memory_bytes() {
#ifdef _WIN32
    MEMORYSTATUSEX status{};
    status.dwLength = sizeof status;
    return GlobalMemoryStatusEx(&status) != 0 ? status.ullTotalPhys : std::numeric_limits<std::uint64_t>::max();
#else
    auto bytes =
        static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
    if (rlimit space{}; getrlimit(RLIMIT_AS, &space) == 0) bytes = std::min<std::uint64_t>(bytes, space.rlim_cur);
    return std::min<std::uint64_t>(bytes, cgroup_memory_limit("/proc/self/cgroup", "/sys/fs/cgroup").value_or(bytes));
#endif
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
