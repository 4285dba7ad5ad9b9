#include "backend/asio/event_loop.hpp"
#include "backend/backend.hpp"
#include "file/cache.hpp"
#include "native.hpp"
#include "net/system_socket.hpp"

namespace millrace::detail {
namespace {

using any_stream = net::generic::stream_protocol;
using any_datagram = net::generic::datagram_protocol;
using any_acceptor = net::basic_socket_acceptor<any_stream>;

/// Asio's per-operation state comes from the workers' frame pools.
template <class T>
struct pool_allocator {
    using value_type = T;
    pool_allocator() = default;
    template <class Other>
    pool_allocator(const pool_allocator<Other>& /*other*/) noexcept {}
    [[nodiscard]] T* allocate(std::size_t count) const { return static_cast<T*>(allocate_frame(count * sizeof(T))); }
    void deallocate(T* memory, std::size_t count) const noexcept { free_frame(memory, count * sizeof(T)); }
    bool operator==(const pool_allocator&) const = default;
};

/// An Asio object and the loop that it must not outlive. Asio's objects are not thread-safe, so they
/// are used under the handle's attachment_lock.
template <class Object>
struct attached {
    explicit attached(std::shared_ptr<event_loop> owner) : loop{std::move(owner)}, object{loop->context()} {}

    std::shared_ptr<event_loop> loop;
    Object object;
    /// Kept between operations, since a signal allocates on its first use.
    std::array<net::cancellation_signal, 2> read_and_write;
};

/// IOCP on Windows. Elsewhere Asio's reactor for sockets and pipes, and the blocking pool for files.
class asio_backend final : public io_backend {
public:
    void start(io_operation& operation) override {
        if (uses_blocking_pool(operation)) {
            if (!serve_from_cache(operation, shortcut_bytes)) start_on_pool(operation);
            return;
        }
        // After an error or the end of the stream, Asio's reactor waits for an edge that never comes. So the reactor
        // gets only the transfers that would block.
        if (native::transfer_at_once(operation)) return;
#ifndef _WIN32
        if (operation.kind == io_kind::accept && accept_at_once(operation)) return;
#endif
        pending_.fetch_add(1, std::memory_order_relaxed);
        try {
            const std::lock_guard guard{operation.target->attachment_lock};
            start_on_handle(operation);
        } catch (const boost::system::system_error& failure) {
            finish(operation, failure.code(), 0);
        } catch (...) {
            pending_.fetch_sub(1, std::memory_order_relaxed);
            throw;
        }
    }

    void cancel(io_operation& operation) noexcept override {
        if (auto* signal = static_cast<net::cancellation_signal*>(operation.backend_pointer)) {
            const std::lock_guard guard{operation.target->attachment_lock};
            signal->emit(net::cancellation_type::terminal);
        }
    }

    void poll(std::size_t /*worker*/, urgency /*level*/) noexcept override {
        if (pending_.load(std::memory_order_relaxed) != 0) loop_->poll();
    }
    void park() noexcept override { loop_->park(); }
    void wake() noexcept override { loop_->wake(); }
    void set_alarm(instant deadline) noexcept override { loop_->set_alarm(deadline); }

private:
    /// Copying more than this from the cache would hold a worker for too long.
    static constexpr std::size_t shortcut_bytes = std::size_t{4} << 20U;

    static bool uses_blocking_pool(const io_operation& operation) noexcept {
        const io_kind kind = operation.kind;
        if (kind == io_kind::read_at || kind == io_kind::write_at) return !operation.target->overlapped;
        return kind == io_kind::open || kind == io_kind::sync || kind == io_kind::read_next ||
               kind == io_kind::write_next;
    }

    static bool is_wait(const io_operation& operation) noexcept {
        return operation.kind == io_kind::wait_readable || operation.kind == io_kind::wait_writable;
    }

    void finish(io_operation& operation, const boost::system::error_code& code, std::size_t count) noexcept {
        pending_.fetch_sub(1, std::memory_order_relaxed);
        // What cannot be waited for, such as a regular file, is always ready.
        const bool always_ready = is_wait(operation) && code == net::error::operation_not_supported;
        if (!code || code == net::error::eof || always_ready) {
            operation.finish(count);
        } else {
            operation.finish(0, {code.value(), std::system_category()});
        }
    }

    auto completion(io_operation& operation) {
        return net::bind_allocator(pool_allocator<char>{},
                                   [this, &operation](const boost::system::error_code& code, std::size_t count = 0) {
                                       finish(operation, code, count);
                                   });
    }

    auto cancellable(io_operation& operation, net::cancellation_signal& signal) {
        operation.backend_pointer = &signal;
        return net::bind_cancellation_slot(signal.slot(), completion(operation));
    }

    /// An object that lives as long as the operation.
    template <class Object>
    attached<Object>& own(io_operation& operation) {
        const auto made = std::make_shared<attached<Object>>(loop_);
        operation.backend_object = made;
        return *made;
    }

    template <class Object, class Assign>
    attached<Object>& attach(io_handle& handle, Assign assign) {
        if (!handle.attachment) {
            const auto made = std::make_shared<attached<Object>>(loop_);
            assign(made->object);
            handle.attachment = made;
            handle.attached_to = loop_.get();
        }
        if (handle.attached_to != loop_.get())
            throw usage_error{"this file or socket belongs to the context that first used it"};
        return *static_cast<attached<Object>*>(handle.attachment.get());
    }

    template <class Socket>
    attached<Socket>& attach_socket(io_handle& handle) {
        return attach<Socket>(handle, [&](Socket& socket) {
            const any_stream protocol{handle.family, handle.family == AF_UNIX ? 0 : IPPROTO_TCP};
            socket.assign(protocol, static_cast<net::detail::socket_type>(handle.native));
        });
    }

#ifdef _WIN32
    void start_accept(io_operation& accept) {
        io_handle& peer = *static_cast<io_handle*>(accept.data);
        auto& socket = own<any_stream::socket>(accept);
        accept.backend_pointer = socket.read_and_write.data();
        const auto accepted = [this, &accept, &peer, &socket](const boost::system::error_code& code) {
            if (!code) {
                peer.native = static_cast<native_handle>(socket.object.native_handle());
                peer.attachment = accept.backend_object;
                peer.attached_to = loop_.get();
            }
            finish(accept, code, 0);
        };
        attach_socket<any_acceptor>(*accept.target)
            .object.async_accept(socket.object, net::bind_cancellation_slot(socket.read_and_write[0].slot(), accepted));
    }
#else
    // Asio's own accept leaves out close-on-exec, so a fork on another thread could inherit the client.
    void start_accept(io_operation& accept) {
        auto& listener = attach_socket<any_acceptor>(*accept.target);
        accept.backend_pointer = listener.read_and_write.data();
        const auto readable = [this, &accept](const boost::system::error_code& code) {
            finish(accept, code, io_operation::not_ready);
        };
        listener.object.async_wait(any_acceptor::wait_read,
                                   net::bind_cancellation_slot(listener.read_and_write[0].slot(), readable));
    }
#endif

    void start_on_socket(io_operation& operation) {
        auto& socket = attach_socket<any_stream::socket>(*operation.target);
        auto& [reading, writing] = socket.read_and_write;
        if (operation.kind == io_kind::receive) {
            socket.object.async_receive(net::buffer(operation.data, operation.size), cancellable(operation, reading));
        } else if (operation.kind == io_kind::send) {
            socket.object.async_send(net::buffer(operation.data, operation.size), cancellable(operation, writing));
        } else {
            const any_stream::endpoint peer{operation.data, operation.size};
            socket.object.async_connect(peer, cancellable(operation, writing));
        }
    }

    void start_on_datagram_socket(io_operation& wait) {
        using udp = any_datagram::socket;
        io_handle& handle = *wait.target;
        auto& socket = attach<udp>(handle, [&](udp& made) {
            made.assign(any_datagram{handle.family, IPPROTO_UDP}, static_cast<net::detail::socket_type>(handle.native));
        });
        const bool reads = wait.kind == io_kind::wait_readable;
        socket.object.async_wait(reads ? udp::wait_read : udp::wait_write,
                                 cancellable(wait, socket.read_and_write[reads ? 0 : 1]));
    }

#ifdef _WIN32
    // A transfer on a disk file ends by itself, so a cancel just waits for it.
    void start_on_file(io_operation& operation) {
        if (is_wait(operation)) {
            finish(operation, {}, 0); // The transfer does the waiting.
            return;
        }
        io_handle& handle = *operation.target;
        auto& file = attach<net::random_access_file>(handle, [&](auto& made) {
                         made.assign(reinterpret_cast<HANDLE>(handle.native));
                     }).object;
        const auto bytes = net::buffer(operation.data, std::min<std::size_t>(operation.size, 1U << 30U));
        if (operation.kind == io_kind::read_at) {
            file.async_read_some_at(operation.offset, bytes, completion(operation));
        } else {
            file.async_write_some_at(operation.offset, bytes, completion(operation));
        }
    }
#else
    void start_on_file(io_operation& wait) {
        using waitable = net::posix::stream_descriptor;
        io_handle& handle = *wait.target;
        if (handle.borrowed) { // epoll takes a number only once, and Asio closes what it is given.
            native::duplicate(static_cast<int>(handle.native), handle);
            handle.borrowed = false;
        }
        const auto descriptor = static_cast<int>(handle.native);
        auto& pipe = attach<waitable>(handle, [&](waitable& made) { made.assign(descriptor); });
        const bool reads = wait.kind == io_kind::wait_readable;
        // Asio turns O_NONBLOCK on, which other processes that share the pipe would see.
        const int flags = ::fcntl(descriptor, F_GETFL);
        pipe.object.async_wait(reads ? waitable::wait_read : waitable::wait_write,
                               cancellable(wait, pipe.read_and_write[reads ? 0 : 1]));
        ::fcntl(descriptor, F_SETFL, flags);
    }
#endif

    void start_on_handle(io_operation& operation) {
        if (operation.kind == io_kind::accept) {
            start_accept(operation);
        } else if (operation.target->is_socket && is_wait(operation)) {
            start_on_datagram_socket(operation);
        } else if (operation.target->is_socket) {
            start_on_socket(operation);
        } else {
            start_on_file(operation);
        }
    }

    std::shared_ptr<event_loop> loop_ = std::make_shared<event_loop>();
    std::atomic<std::size_t> pending_{0};
};

} // namespace

std::unique_ptr<io_backend> make_asio_backend() {
    try {
        return std::make_unique<asio_backend>();
    } catch (const boost::system::system_error& failure) {
        throw_io_error({failure.code().value(), std::system_category()}, {}, "set up Asio");
    }
}

} // namespace millrace::detail
