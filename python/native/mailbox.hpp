#pragma once

#include "native.hpp"

#include <mutex>
#include <vector>

namespace native {

struct letter {
    unsigned long long token; ///< Python's name for the addressee.
    millrace_request* request = nullptr;
    std::uint64_t offset = 0;
    std::size_t size = 0;
};

/// Holds letters from the workers. The pipe is readable while there are letters, so an event loop can watch it.
class mailbox {
public:
    mailbox(int read_end, int write_end) noexcept : read_end_{read_end}, write_end_{write_end} {}
    mailbox(const mailbox&) = delete;
    ~mailbox();

    /// Returns false if there is no memory.
    bool post(const letter& news) noexcept;
    std::vector<letter> take_all() noexcept;

private:
    int read_end_;
    int write_end_;
    std::mutex mutex_;
    std::vector<letter> letters_;
};

/// Names a mailbox, and an addressee's token in that mailbox.
struct address {
    std::shared_ptr<mailbox> box;
    unsigned long long token = 0;
};

/// This converter for "O&" fills a std::shared_ptr<mailbox>.
int to_mailbox(PyObject* capsule, void* box);

} // namespace native
