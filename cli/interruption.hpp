#pragma once

#include <millrace/io/context.hpp>

namespace millrace::cli {

/// Ctrl-C, a hang-up or a request to end cancels `work`, so that it can remove what it has half written.
/// The signal then ends the process as it would have.
void run_until_interrupted(context& on, task<void> work);

/// The same signals cancel `work`, but do not end the process. Returns the signal's number, or zero if no signal came.
int run_until_signal(context& on, task<void> work);

} // namespace millrace::cli
