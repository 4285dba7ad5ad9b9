#pragma once

// Timers need no I/O, so they belong to the runtime.

#include <millrace/runtime/timer.hpp>
