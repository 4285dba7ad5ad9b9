#pragma once

// Everything but <millrace/io/asio.hpp>.

#include <millrace/error.hpp>
#include <millrace/io/context.hpp>
#include <millrace/io/file.hpp>
#include <millrace/io/source.hpp>
#include <millrace/io/tcp.hpp>
#include <millrace/io/timer.hpp>
#include <millrace/parse/memory/buffer.hpp>
#include <millrace/parse/read/fold.hpp>
#include <millrace/parse/read/read_table.hpp>
#include <millrace/parse/read/read_text.hpp>
#include <millrace/parse/text/parse_as.hpp>
#include <millrace/parse/text/strip.hpp>
#include <millrace/runtime/arena.hpp>
#include <millrace/runtime/async_generator.hpp>
#include <millrace/runtime/async_mutex.hpp>
#include <millrace/runtime/async_semaphore.hpp>
#include <millrace/runtime/channel.hpp>
#include <millrace/runtime/executor.hpp>
#include <millrace/runtime/parallel.hpp>
#include <millrace/runtime/parallel_append.hpp>
#include <millrace/runtime/parallel_writer.hpp>
#include <millrace/runtime/result.hpp>
#include <millrace/runtime/run_blocking.hpp>
#include <millrace/runtime/task_group.hpp>
#include <millrace/runtime/this_task.hpp>
#include <millrace/runtime/when_all.hpp>
#include <millrace/runtime/when_any.hpp>
