#include "backend/backend.hpp"
#include "backend/uring/ring.hpp"
#include "file/cache.hpp"
#include "native.hpp"
#include "net/system_socket.hpp"

#include <millrace/runtime/this_task.hpp>

#include <algorithm>
#include <vector>

#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/timerfd.h>
#include <unistd.h>

namespace millrace::detail {
namespace {

owned_handle adopt(int descriptor, owned_handle into) {
    if (descriptor < 0) throw_io_error(native::last_error(), {}, "set up io_uring");
    into->native = descriptor;
    return into;
}

/// Gives a listener or a datagram socket its `watcher`, an epoll set that is readable while the socket is.
///
/// A ring must never wait for such a socket itself. The ring would keep the socket open, and the kernel takes a dead
/// process's rings down only some milliseconds after its end, so a restart would find the address in use.
std::error_code make_watcher(socket_handle& socket) {
    if (socket.watcher) return {};
    owned_handle watcher = make_handle({});
    watcher->native = epoll_create1(EPOLL_CLOEXEC);
    epoll_event event{.events = EPOLLIN, .data = {}};
    if (watcher->native < 0 || epoll_ctl(socket_of(*watcher), EPOLL_CTL_ADD, socket_of(socket), &event) != 0)
        return native::last_error();
    socket.watcher = std::move(watcher);
    return {};
}

/// One ring for each worker. Every sleeping worker watches all of them, through one epoll set, so a
/// long job never holds a completion back while another worker is idle.
class uring_backend final : public io_backend {
public:
    uring_backend(std::size_t workers, uring_settings settings) : shortcut_bytes_{settings.shortcut_bytes} {
        for (std::size_t index = 0; index < workers; ++index)
            rings_.push_back(std::make_unique<ring>(settings.entries));
        watcher_ = adopt(epoll_create1(EPOLL_CLOEXEC), std::move(watcher_));
        wake_ups_ = adopt(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK | EFD_SEMAPHORE), std::move(wake_ups_));
        alarm_ = adopt(timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK), std::move(alarm_));
        watch(descriptor_of(wake_ups_), wake_ups_.get());
        watch(descriptor_of(alarm_), alarm_.get());
        for (const auto& each : rings_) watch(each->descriptor(), each.get());
    }

    void start(io_operation& operation) override {
        if (shortcut_bytes_ != 0 && serve_from_cache(operation, shortcut_bytes_)) return;
        const bool accepts = operation.kind == io_kind::accept;
        if (accepts || (operation.kind == io_kind::wait_readable && operation.target->is_socket)) {
            if (const std::error_code failure = make_watcher(socket_handle::of(*operation.target))) {
                operation.finish(0, failure);
                return;
            }
            if (accepts && accept_at_once(operation)) return;
        }
        if (operation.kind == io_kind::write_next) {
            start_on_pool(operation);
        } else {
            rings_[worker_index() % rings_.size()]->start(operation);
        }
    }

    void cancel(io_operation& operation) noexcept override {
        static_cast<ring*>(operation.backend_pointer)->cancel(operation);
    }

    void poll(std::size_t worker, urgency level) noexcept override {
        if (level == urgency::idle) {
            for (const auto& each : rings_) each->poll(true);
        } else {
            rings_[worker]->poll(level == urgency::flush);
        }
    }

    void park() noexcept override {
        epoll_event event{};
        if (epoll_wait(descriptor_of(watcher_), &event, 1, -1) != 1) return;
        if (event.data.ptr == wake_ups_.get() || event.data.ptr == alarm_.get()) {
            eventfd_t count = 0; // Both kinds of descriptor are cleared by reading one of these.
            eventfd_read(static_cast<int>(static_cast<io_handle*>(event.data.ptr)->native), &count);
        } else {
            // The thread that holds the ring may have lost its CPU to us. The ring stays readable meanwhile, so we
            // would spin.
            static_cast<ring*>(event.data.ptr)->wait_for_holder();
        }
    }

    void wake() noexcept override { eventfd_write(descriptor_of(wake_ups_), 1); }

    void set_alarm(instant deadline) noexcept override {
        constexpr std::int64_t second_ns = 1'000'000'000;
        // A time of zero would turn the alarm off.
        const std::int64_t ns =
            std::max<std::int64_t>(std::chrono::nanoseconds{deadline.time_since_epoch()}.count(), 1);
        const itimerspec once{.it_interval = {}, .it_value = {.tv_sec = ns / second_ns, .tv_nsec = ns % second_ns}};
        timerfd_settime(descriptor_of(alarm_), TFD_TIMER_ABSTIME, &once, nullptr);
    }

private:
    static int descriptor_of(const owned_handle& handle) noexcept { return static_cast<int>(handle->native); }

    void watch(int descriptor, void* owner) {
        epoll_event event{.events = EPOLLIN, .data = {.ptr = owner}};
        if (epoll_ctl(descriptor_of(watcher_), EPOLL_CTL_ADD, descriptor, &event) != 0) {
            throw_io_error(native::last_error(), {}, "set up io_uring");
        }
    }

    std::size_t shortcut_bytes_;
    std::vector<std::unique_ptr<ring>> rings_;
    owned_handle watcher_ = make_handle({});
    owned_handle wake_ups_ = make_handle({});
    owned_handle alarm_ = make_handle({});
};

} // namespace

std::unique_ptr<io_backend> make_uring_backend(std::size_t workers, uring_settings settings) {
    return std::make_unique<uring_backend>(workers, settings);
}

} // namespace millrace::detail
