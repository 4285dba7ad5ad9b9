#pragma once

#include <millrace/runtime/task_report.hpp>

#include <exception>
#include <functional>
#include <mutex>

namespace millrace::detail {

/// Where exceptions go that nobody saw. Jobs share it, since a handle may outlive its executor.
class error_sink {
public:
    using handler = std::function<void(std::exception_ptr, const job_origin&)>;

    void replace(handler next);
    void report(const std::exception_ptr& failure, const job_origin& origin = {}) noexcept;

private:
    std::recursive_mutex mutex_; ///< A handler may drop the last handle of another failed job.
    handler handler_;
};

/// `job 7 "physics"`, safe to print.
std::string job_label(std::uint64_t id, const std::string& name);

} // namespace millrace::detail
