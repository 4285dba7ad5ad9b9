#pragma once

#include <atomic>
#include <filesystem>
#include <string_view>

namespace test {

/// A FUSE file system with one file, served by a child process. Only the calling thread sees it, with
/// the threads that it starts afterwards. Names stay cached, and attributes never do.
class remote_mount {
public:
    explicit remote_mount(std::string_view content);
    remote_mount(const remote_mount&) = delete;
    remote_mount& operator=(const remote_mount&) = delete;
    ~remote_mount();

    struct shared {
        std::atomic<std::size_t> size{0};          ///< How much of the content the file has now.
        std::atomic<int> watched_thread{-1};       ///< Requests that this thread waits for are noted.
        std::atomic<std::uint64_t> watched_ops{0}; ///< A bit for the opcode of each.
        std::atomic<int> closes{0};
    };

    std::filesystem::path file; ///< Empty if this process may not mount.
    shared* state = nullptr;

private:
    std::filesystem::path folder_;
    int server_ = -1;
};

} // namespace test
