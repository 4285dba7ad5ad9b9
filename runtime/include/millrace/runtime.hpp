#pragma once

// All of millrace-runtime: tasks, the executor, timers and channels.

#include <millrace/error.hpp>
#include <millrace/runtime/arena.hpp>
#include <millrace/runtime/async_condition.hpp>
#include <millrace/runtime/async_event.hpp>
#include <millrace/runtime/async_generator.hpp>
#include <millrace/runtime/async_mutex.hpp>
#include <millrace/runtime/async_semaphore.hpp>
#include <millrace/runtime/async_shared_mutex.hpp>
#include <millrace/runtime/broadcast.hpp>
#include <millrace/runtime/cancellation.hpp>
#include <millrace/runtime/channel.hpp>
#include <millrace/runtime/executor.hpp>
#include <millrace/runtime/parallel.hpp>
#include <millrace/runtime/parallel_append.hpp>
#include <millrace/runtime/parallel_writer.hpp>
#include <millrace/runtime/result.hpp>
#include <millrace/runtime/run_blocking.hpp>
#include <millrace/runtime/task_group.hpp>
#include <millrace/runtime/task_local.hpp>
#include <millrace/runtime/this_task.hpp>
#include <millrace/runtime/ticker.hpp>
#include <millrace/runtime/timer.hpp>
#include <millrace/runtime/watched.hpp>
#include <millrace/runtime/when_all.hpp>
#include <millrace/runtime/when_any.hpp>
#include <millrace/version.h>
