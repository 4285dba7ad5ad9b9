#pragma once

#include "backend/backend.hpp"
#include "native.hpp"
#include "support/backends.hpp"

namespace test {

/// A seeded backend that shortens reads, reorders completions, injects errors and answers cancels
/// late. It fills a buffer only when it completes, so AddressSanitizer
/// sees one that was freed early.
class simulated_backend final : public mr::detail::io_backend {
public:
    explicit simulated_backend(std::uint64_t seed) : random_{seed} {}

    void start(mr::detail::io_operation& operation) override {
        const std::lock_guard guard{mutex_};
        pending_.push_back(&operation);
        if (!paused && random_.one_in(4)) complete(pending_.size() - 1);
    }
    void cancel(mr::detail::io_operation& /*answered_later*/) noexcept override {}
    void poll(std::size_t /*worker*/, urgency /*level*/) noexcept override {
        const std::lock_guard guard{mutex_};
        if (!paused && !pending_.empty() && random_.one_in(3)) complete(random_.below(pending_.size()));
    }
    void park() noexcept override { std::this_thread::yield(); }
    void wake() noexcept override {}
    void set_alarm(mr::detail::instant /*deadline*/) noexcept override {}

    std::size_t in_flight() {
        const std::lock_guard guard{mutex_};
        return pending_.size();
    }

    std::atomic<std::size_t> completed{0};
    std::atomic<std::size_t> fails_at{mr::unlimited};
    std::atomic<bool> paused{false};

private:
    void complete(std::size_t index) noexcept {
        mr::detail::io_operation& operation = *pending_[index];
        pending_.erase(pending_.begin() + static_cast<std::ptrdiff_t>(index));
        if (completed++ == fails_at) {
            operation.finish(0, std::make_error_code(std::errc::io_error));
        } else if (operation.cancel_requested && random_.one_in(2)) {
            operation.finish(0, std::make_error_code(std::errc::operation_canceled));
        } else {
            if (operation.kind == mr::detail::io_kind::read_at && random_.one_in(2))
                operation.size = 1 + random_.below(operation.size);
            mr::detail::native::perform(operation);
        }
    }

    std::mutex mutex_;
    random random_;
    std::vector<mr::detail::io_operation*> pending_;
};

class simulation : public mr::executor {
public:
    simulation(std::uint64_t seed, std::size_t threads) : simulation{new simulated_backend{seed}, threads} {}
    simulated_backend& backend;

private:
    simulation(simulated_backend* made, std::size_t threads)
        : executor{{.threads = threads}, [made](std::size_t) { return std::unique_ptr<mr::detail::driver>{made}; }},
          backend{*made} {}
};

} // namespace test
