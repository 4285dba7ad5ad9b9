#include "backend/simulated/simulated_backend.hpp"

#include "backend/simulated/simulated_socket.hpp"

#ifndef _WIN32
#include <poll.h>
#endif

namespace millrace::detail {
namespace {

bool descriptor_is_ready([[maybe_unused]] const io_operation& wait) noexcept {
#ifdef _WIN32
    return true; // The transfer does the waiting.
#else
    const short events = wait.kind == io_kind::wait_readable ? POLLIN : POLLOUT;
    pollfd wanted{static_cast<int>(wait.target->native), events, 0};
    return wanted.fd < 0 || ::poll(&wanted, 1, 0) > 0;
#endif
}

} // namespace

simulated_backend::simulated_backend(const simulation_options& options)
    : network_{std::make_shared<simulated_network>(options)}, time_limit_{options.time_limit},
      short_file_reads_{options.short_file_reads} {}

owned_handle simulated_backend::open_socket(int family, socket_kind kind, std::filesystem::path name) {
    return owned_handle{new simulated_socket{network_, *this, family, kind, std::move(name)}};
}

void simulated_backend::start(io_operation& operation) {
    if (operation.target->is_socket) {
        static_cast<simulated_socket*>(operation.target)->start(operation);
    } else if (operation.kind == io_kind::wait_readable || operation.kind == io_kind::wait_writable) {
        descriptor_waits_.push_back(&operation);
    } else {
        start_on_file(operation);
    }
}

void simulated_backend::start_on_file(io_operation& operation) {
    if (successes_before_failure_ && (*successes_before_failure_)-- == 0) {
        successes_before_failure_.reset();
        operation.finish(0, std::make_error_code(std::errc::io_error));
        return;
    }
    if (short_file_reads_ && operation.kind == io_kind::read_at && !operation.target->direct)
        operation.size = network_->choices.portion_of(operation.size);
    // As on a real system, a cancel sometimes comes too late, and then has to wait for the operation.
    if (network_->choices.below(2) == 0) {
        start_on_pool(operation);
    } else {
        continue_on_pool(operation);
    }
}

void simulated_backend::cancel(io_operation& operation) noexcept {
    if (operation.target->is_socket) {
        static_cast<simulated_socket*>(operation.target)->cancel(operation);
    } else if (std::erase(descriptor_waits_, &operation) != 0) {
        operation.finish(0, std::make_error_code(std::errc::operation_canceled));
    }
}

void simulated_backend::poll(std::size_t /*worker*/, urgency /*level*/) noexcept {
    network_->deliver_due();
    std::erase_if(descriptor_waits_, [](io_operation* wait) {
        if (!descriptor_is_ready(*wait)) return false;
        wait->finish(0);
        return true;
    });
}

bool simulated_backend::advance() noexcept {
    const instant next = std::min(alarm_, network_->next_arrival());
    if (next == no_deadline) return false;
    if (time_limit_ && next - simulated_network::start_time > *time_limit_) {
        time_limit_.reset(); // The jobs that are now cancelled may need time to end.
        return false;
    }
    if (next == alarm_) alarm_ = no_deadline;
    network_->time = std::max(network_->time, next);
    return true;
}

} // namespace millrace::detail
