#pragma once

#include <millrace/millrace.h>

#include <exception>
#include <string>

namespace millrace::detail {

/// An exception as C sees it.
class kept_failure {
public:
    /// Keeps the exception that is being handled, and gives its status.
    millrace_status keep_current() noexcept;

    [[nodiscard]] const millrace_error& details() const noexcept { return details_; }

private:
    millrace_status describe();

    std::exception_ptr cause_; ///< These two own the texts of details_.
    std::string path_;
    millrace_error details_{};
};

} // namespace millrace::detail
