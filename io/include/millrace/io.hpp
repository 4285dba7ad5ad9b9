#pragma once

// All of millrace-io but <millrace/io/asio.hpp>: files, sockets and TLS, with the runtime below them.

#include <millrace/io/buffered_reader.hpp>
#include <millrace/io/context.hpp>
#include <millrace/io/descriptor.hpp>
#include <millrace/io/file.hpp>
#include <millrace/io/serve.hpp>
#include <millrace/io/signal_set.hpp>
#include <millrace/io/simulation.hpp>
#include <millrace/io/tcp.hpp>
#include <millrace/io/tls.hpp>
#include <millrace/io/trace.hpp>
#include <millrace/io/udp.hpp>
#include <millrace/io/unix.hpp>
#include <millrace/runtime.hpp>
