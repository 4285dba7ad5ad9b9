#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <thread>

namespace millrace::detail {

/// The CPUs that this process may use, by affinity and cgroup quota. At least 1.
std::size_t usable_cpu_count();

/// The tightest CPU quota, rounded up, of the cgroups that `membership` (as /proc/self/cgroup) names
/// under `mount`, and of their ancestors. Reads both cgroup v2 and v1.
std::optional<std::size_t> cgroup_cpu_limit(const std::filesystem::path& membership,
                                            const std::filesystem::path& mount);

/// The memory that this process may use, by the machine's size, its cgroups and its limit on address space.
std::uint64_t usable_memory_bytes();

/// Works as cgroup_cpu_limit does, for the limit on memory.
std::optional<std::size_t> cgroup_memory_limit(const std::filesystem::path& membership,
                                               const std::filesystem::path& mount);

/// The steady clock, up to one of the system's ticks late. It is a few times cheaper to read.
std::int64_t coarse_now_ns() noexcept;

/// Names a thread for debuggers and profilers, where the system allows it.
void name_thread(std::thread::native_handle_type thread, const std::string& name) noexcept;

} // namespace millrace::detail
