#pragma once

// The host program may have an Asio of its own, of another version or built with other macros.
// Hidden visibility does not stop a static link from merging the two, so ours gets another namespace.
#define asio millrace_asio // NOLINT(readability-identifier-naming)
#define BOOST_ASIO_DISABLE_VISIBILITY

#include <utility>

#include <boost/asio/basic_socket_acceptor.hpp>
#include <boost/asio/bind_allocator.hpp>
#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/cancellation_signal.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/generic/datagram_protocol.hpp>
#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#ifdef _WIN32
#include <boost/asio/random_access_file.hpp>
#else
#include <boost/asio/posix/stream_descriptor.hpp>
#endif

#undef asio

namespace millrace::detail {
namespace net = boost::millrace_asio;
} // namespace millrace::detail
