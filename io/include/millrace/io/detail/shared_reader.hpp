#pragma once

#include <millrace/runtime/task.hpp>

#include <filesystem>
#include <span>

namespace millrace::detail {

/// A buffered_reader's hold on its stream. For Millrace's own streams it is a share of the ownership,
/// so that a read which a dropped pipeline has left running never outlives its socket.
class MILLRACE_API shared_reader {
public:
    shared_reader() = default;
    shared_reader(const shared_reader&) = delete;
    shared_reader& operator=(const shared_reader&) = delete;
    virtual ~shared_reader() = default;

    virtual task<std::size_t> read_some(std::span<std::byte> into) = 0;

    /// What errors call the stream.
    [[nodiscard]] virtual std::filesystem::path name() const { return {}; }
};

} // namespace millrace::detail
