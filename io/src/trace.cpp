#include "handle.hpp"

#include <millrace/io/trace.hpp>
#include <millrace/runtime/detail/tracing.hpp>

#include <cerrno>
#include <fstream>

namespace millrace {

struct trace::state {
    state(detail::scheduler& owner, std::filesystem::path where, std::size_t memory_bytes)
        : recording{owner, memory_bytes}, path{std::move(where)} {
        detail::refuse_nul(path, "create");
        file.open(path, std::ios::binary);
        check("create");
    }

    void write() {
        recording.finish([this](std::string_view json) {
            file << json;
            check("write");
        });
        file.close();
        check("write");
    }

    void check(std::string_view action) const {
        if (!file) detail::throw_io_error({errno, std::generic_category()}, path, action);
    }

    detail::trace_recording recording;
    std::filesystem::path path;
    std::ofstream file;
};

trace::trace(executor& of, const std::filesystem::path& path, std::size_t memory_bytes)
    : state_{std::make_unique<state>(*of.scheduler_, path, memory_bytes)} {}

trace::~trace() {
    try {
        if (state_) state_->write();
    } catch (...) {
        state_->recording.report_failure();
    }
}

void trace::close() {
    if (const std::unique_ptr<state> ending = std::move(state_)) ending->write();
}

} // namespace millrace
