#pragma once

#include "backend/backend.hpp"
#include "backend/simulated/simulated_network.hpp"

namespace millrace::detail {

/// Sockets go to the simulated network. Files are real: their operations join the blocking calls, among which the
/// executor chooses by the seed. Pipes and other descriptors are looked at whenever the executor looks for a task.
class simulated_backend final : public io_backend, public simulator_with_network {
public:
    explicit simulated_backend(const simulation_options& options);
    ~simulated_backend() override { network_->close(); }

    void start(io_operation& operation) override;
    void cancel(io_operation& operation) noexcept override;

    void poll(std::size_t worker, urgency level) noexcept override;
    void park() noexcept override { advance(); }
    void wake() noexcept override {}
    void set_alarm(instant deadline) noexcept override { alarm_ = deadline; }
    [[nodiscard]] const instant* virtual_time() const noexcept override { return &network_->time; }
    simulator* simulated() noexcept override { return this; }

    std::size_t random_below(std::size_t bound) noexcept override { return network_->choices.below(bound); }
    [[nodiscard]] instant time() const noexcept override { return network_->time; }
    bool advance() noexcept override;
    owned_handle open_socket(int family, socket_kind kind, std::filesystem::path name) override;

    [[nodiscard]] simulated_network& network() const noexcept { return *network_; }
    [[nodiscard]] std::chrono::nanoseconds elapsed() const noexcept { return time() - simulated_network::start_time; }
    void fail_file_operation(std::uint64_t successes) noexcept { successes_before_failure_ = successes; }

private:
    void start_on_file(io_operation& operation);

    std::shared_ptr<simulated_network> network_;
    std::vector<io_operation*> descriptor_waits_;
    instant alarm_ = no_deadline;
    std::optional<std::chrono::duration<double>> time_limit_;
    std::optional<std::uint64_t> successes_before_failure_;
    bool short_file_reads_;
};

} // namespace millrace::detail
