#include "faults/remote_mount.hpp"

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <string>

#include <fcntl.h>
#include <linux/fuse.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

namespace test {
namespace {

class fuse_server {
public:
    fuse_server(int device, std::string_view content, remote_mount::shared& state)
        : device_{device}, content_{content}, state_{state} {}

    void run() {
        alignas(8) std::array<char, 65536> bytes{};
        while (read(device_, bytes.data(), bytes.size()) > 0) {
            std::memcpy(&request_, bytes.data(), sizeof request_);
            const bool is_awaited = request_.opcode != FUSE_RELEASE; // The kernel sends that one in the background.
            if (is_awaited && static_cast<int>(request_.pid) == state_.watched_thread && request_.opcode < 64)
                state_.watched_ops |= std::uint64_t{1} << request_.opcode;
            answer(bytes.data() + sizeof request_);
        }
    }

private:
    static constexpr std::uint64_t file_node = 2;

    void reply(const void* body, std::size_t size, int failure = 0) const {
        fuse_out_header head{static_cast<std::uint32_t>(sizeof head + size), -failure, request_.unique};
        const std::array<iovec, 2> parts{{{&head, sizeof head}, {const_cast<void*>(body), size}}};
        [[maybe_unused]] const ssize_t sent = writev(device_, parts.data(), parts.size());
    }

    [[nodiscard]] fuse_attr attributes(std::uint64_t node) const {
        fuse_attr known{};
        known.ino = node;
        known.size = state_.size;
        known.mode = node == file_node ? S_IFREG | 0644 : S_IFDIR | 0755;
        known.nlink = 1;
        return known;
    }

    void answer(const char* argument) const {
        if (request_.opcode == FUSE_INIT) {
            fuse_init_out terms{};
            terms.major = FUSE_KERNEL_VERSION;
            terms.minor = FUSE_KERNEL_MINOR_VERSION;
            terms.max_write = 4096;
            reply(&terms, sizeof terms);
        } else if (request_.opcode == FUSE_LOOKUP) {
            const fuse_entry_out entry{file_node, 0, 3600, 0, 0, 0, attributes(file_node)};
            reply(&entry, sizeof entry);
        } else if (request_.opcode == FUSE_GETATTR) {
            const fuse_attr_out found{0, 0, 0, attributes(request_.nodeid)};
            reply(&found, sizeof found);
        } else if (request_.opcode == FUSE_OPEN) {
            const fuse_open_out opened{};
            reply(&opened, sizeof opened);
        } else if (request_.opcode == FUSE_READ) {
            fuse_read_in wanted{};
            std::memcpy(&wanted, argument, sizeof wanted);
            const std::string_view all = content_.substr(0, state_.size);
            const std::string_view part = all.substr(std::min<std::size_t>(wanted.offset, all.size()), wanted.size);
            reply(part.data(), part.size());
        } else if (request_.opcode == FUSE_FLUSH) {
            ++state_.closes;
            reply(nullptr, 0);
        } else if (request_.opcode != FUSE_FORGET && request_.opcode != FUSE_BATCH_FORGET) {
            reply(nullptr, 0, ENOSYS);
        }
    }

    int device_;
    std::string_view content_;
    remote_mount::shared& state_;
    fuse_in_header request_{};
};

} // namespace

remote_mount::remote_mount(std::string_view content)
    : state{new(mmap(nullptr, sizeof(shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0)) shared},
      folder_{std::filesystem::temp_directory_path() / ("millrace-mount-" + std::to_string(getpid()))} {
    state->size = content.size();
    std::filesystem::create_directory(folder_);
    if (unshare(CLONE_NEWNS) != 0 || mount("none", "/", "none", MS_REC | MS_PRIVATE, nullptr) != 0) return;
    const int device = open("/dev/fuse", O_RDWR | O_CLOEXEC);
    if (device < 0) return;
    const std::string options = "fd=" + std::to_string(device) + ",rootmode=40000,user_id=0,group_id=0";
    if (mount("test", folder_.c_str(), "fuse", MS_NOSUID | MS_NODEV, options.c_str()) == 0) {
        server_ = fork();
        if (server_ == 0) {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            fuse_server{device, content, *state}.run();
            _exit(0);
        }
        file = folder_ / "table.csv";
    }
    close(device);
}

remote_mount::~remote_mount() {
    if (server_ > 0) {
        kill(server_, SIGKILL);
        waitpid(server_, nullptr, 0);
    }
    if (!file.empty()) umount2(folder_.c_str(), MNT_DETACH);
    rmdir(folder_.c_str());
    munmap(state, sizeof(shared));
}

} // namespace test
