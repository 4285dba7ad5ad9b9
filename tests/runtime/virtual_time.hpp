#pragma once

#include "runtime/waits.hpp"

namespace test {

/// An executor on the calling thread, whose clock jumps to the next timer when nothing can run.
class virtual_executor : public mr::executor {
public:
    virtual_executor()
        : executor{{.threads = mr::caller_driven, .spin = 0us},
                   [](std::size_t) { return std::make_unique<jumping_clock>(); }} {}

private:
    struct jumping_clock final : mr::detail::driver {
        void poll(std::size_t /*worker*/, urgency /*level*/) noexcept override {}
        void park() noexcept override {
            if (alarm == mr::detail::no_deadline) std::terminate(); // Nothing could ever wake it.
            time = std::max(time, std::exchange(alarm, mr::detail::no_deadline));
        }
        void wake() noexcept override {}
        void set_alarm(mr::detail::instant deadline) noexcept override { alarm = deadline; }
        [[nodiscard]] const mr::detail::instant* virtual_time() const noexcept override { return &time; }

        mr::detail::instant alarm = mr::detail::no_deadline;
        mr::detail::instant time;
    };
};

/// How long a virtual_executor's clock has run.
inline std::chrono::nanoseconds elapsed() { return mr::now().time_since_epoch(); }

} // namespace test
