#pragma once

#include <chrono>
#include <mutex>

namespace millrace::detail {

/// While a freeze lives, no wait in the process ends (S1). Tasks that are running go on. A freeze begins only after a
/// rest as long as the previous freeze, so dumps in a loop cannot stop a program.
class freeze {
public:
    freeze();
    freeze(const freeze&) = delete;
    freeze& operator=(const freeze&) = delete;
    ~freeze();

private:
    std::unique_lock<std::mutex> one_dump_;
    std::chrono::steady_clock::time_point began_;
};

} // namespace millrace::detail
