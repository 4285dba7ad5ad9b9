#include "jobs/error_sink.hpp"

#include <millrace/detail/printable.hpp>

#include <cstdio>

namespace millrace::detail {
namespace {

void print_unhandled(const char* message, const job_origin& origin) noexcept {
    try {
        if (origin.id != 0) {
            std::fprintf(stderr, "millrace: unhandled error: %s (in %s, spawned at %s:%u)\n", message,
                         job_label(origin.id, origin.name).c_str(), origin.spawned.file_name(),
                         static_cast<unsigned>(origin.spawned.line()));
            return;
        }
    } catch (const std::bad_alloc&) { // NOLINT(bugprone-empty-catch): the line below needs no memory
    }
    std::fprintf(stderr, "millrace: unhandled error: %s\n", message);
}

} // namespace

std::string job_label(std::uint64_t id, const std::string& name) {
    return "job " + std::to_string(id) + (name.empty() ? "" : " \"" + printable(name) + "\"");
}

void error_sink::replace(handler next) {
    const std::lock_guard guard{mutex_};
    handler_.swap(next);
}

void error_sink::report(const std::exception_ptr& failure, const job_origin& origin) noexcept {
    try {
        const std::lock_guard guard{mutex_};
        if (!handler_) std::rethrow_exception(failure);
        handler_(failure, origin);
    } catch (const std::exception& unseen) {
        print_unhandled(unseen.what(), origin);
    } catch (...) {
        print_unhandled("an exception of an unknown type", origin);
    }
}

} // namespace millrace::detail
