#include "file/cache.hpp"

#ifdef __linux__
#include "native.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <string_view>

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

namespace millrace::detail {
namespace {

bool cached_status(int descriptor, unsigned wanted, struct statx& into) noexcept {
    return ::statx(descriptor, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, wanted, &into) == 0;
}

storage storage_of_type(std::string_view type) noexcept {
    constexpr std::array<std::string_view, 17> local{"ext4",  "xfs",      "btrfs", "overlay", "zfs",    "f2fs",
                                                     "ext3",  "ext2",     "vfat",  "exfat",   "ntfs3",  "bcachefs",
                                                     "erofs", "squashfs", "proc",  "sysfs",   "cgroup2"};
    if (type == "tmpfs" || type == "ramfs") return storage::memory;
    return std::ranges::find(local, type) != local.end() ? storage::local : storage::remote;
}

// Finds the kind of storage from the mount table, or returns nothing if the table cannot be read now. statfs would give
// the same answer, but on a network it waits for the server.
std::optional<storage> look_up_mount(int descriptor) noexcept {
    if (::fcntl(descriptor, F_GET_SEALS) >= 0) return storage::memory; // Only tmpfs and memfd know about seals.
    struct statx status{};
    if (!cached_status(descriptor, STATX_MNT_ID, status) || (status.stx_mask & STATX_MNT_ID) == 0)
        return storage::unknown;
    std::FILE* table = std::fopen("/proc/thread-self/mountinfo", "re");
    if (table == nullptr) return errno == ENOENT ? std::optional{storage::unknown} : std::nullopt;
    storage found = storage::unknown;
    char* line = nullptr;
    // proc(5): the mount's number comes first, and its type follows " - ".
    for (std::size_t room = 0; found == storage::unknown && ::getline(&line, &room, table) > 0;) {
        const char* dash = std::strstr(line, " - ");
        if (dash == nullptr || std::strtoull(line, nullptr, 10) != status.stx_mnt_id) continue;
        const std::string_view rest{dash + 3};
        found = storage_of_type(rest.substr(0, rest.find(' ')));
    }
    std::free(line);
    std::fclose(table);
    return found;
}

struct glance {
    bool regular;
    storage kept_on;
};

// The answer for each mount is remembered. Before Linux 6.8 a new mount can take an old one's numbers;
// a stale answer then makes a worker wait, but changes no result.
std::optional<glance> glance_at(int descriptor) noexcept {
    constexpr unsigned unique_mount_id = 0x4000; // STATX_MNT_ID_UNIQUE
    struct statx status{};
    if (!cached_status(descriptor, STATX_TYPE | STATX_MNT_ID | unique_mount_id, status)) return std::nullopt;
    if (!S_ISREG(status.stx_mode)) return glance{false, storage::unknown};

    constexpr std::uint64_t answer_bits = 3;
    constexpr std::uint64_t in_use = 4;
    static std::array<std::atomic<std::uint64_t>, 64> remembered{};
    const std::uint64_t device = std::uint64_t{status.stx_dev_major} << 20U | status.stx_dev_minor;
    const std::uint64_t hash = (status.stx_mnt_id << 32U ^ device) * 0x9E3779B97F4A7C15;
    const std::uint64_t key = hash << 3U | in_use;
    std::atomic<std::uint64_t>& slot = remembered[hash >> 58U];
    if (const std::uint64_t known = slot.load(std::memory_order_relaxed); (known & ~answer_bits) == key)
        return glance{true, static_cast<storage>(known & answer_bits)};
    const std::optional<storage> found = look_up_mount(descriptor);
    if (found) slot.store(key | static_cast<std::uint64_t>(*found), std::memory_order_relaxed);
    return glance{true, found.value_or(storage::unknown)};
}

// Opening even a cached name calls the file system, which may ask its server. O_PATH does not, and
// RESOLVE_CACHED keeps the walk to the name from waiting.
bool open_from_cache(io_operation& open) noexcept {
    if (static_cast<open_mode>(open.offset) != open_mode::read) return false;
    io_handle& file = *open.target;
    constexpr std::uint64_t resolve_cached = 0x20; // RESOLVE_CACHED, since Linux 5.12
    // An open_how: flags, mode and resolve. Some builds of liburing define that struct a second time.
    const std::array<std::uint64_t, 3> how{O_PATH | O_CLOEXEC, 0, resolve_cached};
    const auto name = static_cast<int>(::syscall(SYS_openat2, AT_FDCWD, file.path.c_str(), how.data(), sizeof how));
    if (name < 0) return false;
    const std::optional<glance> seen = glance_at(name);
    ::close(name);
    if (!seen || seen->kept_on < storage::local) return false;
    file.kept_on = seen->kept_on;
    native::perform(open);
    return true;
}

bool read_from_cache(io_operation& read, std::size_t most_bytes) noexcept {
    const io_handle& file = *read.target;
    // On tmpfs a ring would hand every read to a kernel thread, and RWF_NOWAIT is refused.
    const bool in_memory = file.kept_on == storage::memory;
    if (file.direct || !file.is_local() || (!in_memory && read.size > most_bytes)) return false;
    const iovec into{read.data, read.size};
    const ssize_t count =
        preadv2(static_cast<int>(file.native), &into, 1, static_cast<off_t>(read.offset), in_memory ? 0 : RWF_NOWAIT);
    // preadv2(2): with RWF_NOWAIT, Linux 5.9 and 5.10 can give zero before the end of the file.
    if (count <= 0) return false;
    read.finish(static_cast<std::size_t>(count));
    return true;
}

} // namespace

bool classify(io_handle& handle) noexcept {
    const std::optional<glance> seen = glance_at(static_cast<int>(handle.native));
    if (!seen) return false;
    handle.regular = seen->regular;
    handle.kept_on = seen->kept_on;
    return true;
}

bool serve_from_cache(io_operation& operation, std::size_t most_bytes) noexcept {
    if (operation.kind == io_kind::open) return open_from_cache(operation);
    return operation.kind == io_kind::read_at && read_from_cache(operation, most_bytes);
}

} // namespace millrace::detail
#else
namespace millrace::detail {

bool classify(io_handle& /*handle*/) noexcept { return false; }
bool serve_from_cache(io_operation& /*operation*/, std::size_t /*most_bytes*/) noexcept { return false; }

} // namespace millrace::detail
#endif
