#pragma once

#include "arguments.hpp"
#include "inputs.hpp"
#include "terminal.hpp"

#include <millrace/io/trace.hpp>
#include <millrace/parse/table/batch.hpp>

#include <unordered_set>

namespace millrace::cli {

/// What every command does beside its own work: the inputs, progress, notices and rejects.
class reading {
public:
    explicit reading(const request& asked);

    [[nodiscard]] context& runtime() noexcept { return context_; }
    [[nodiscard]] source from() const { return inputs_.as_one(); }
    [[nodiscard]] const table_options& options() const noexcept { return options_; }
    [[nodiscard]] std::uint64_t bytes_done() const noexcept { return bytes_done_; }

    /// Says each notice once, since a second attempt repeats those of the first.
    void say(const std::string& notice);
    /// In file order.
    void take_rejects(std::span<const reject> rejects);

    /// Runs a typed read, whose types then hold for all the rows. If it `can_be_undone`, it first runs with the
    /// types of the sample, which saves a pass for most files, and runs again if they do not hold.
    void run(const std::function<void()>& read, bool can_be_undone);

    /// Writes the trace, if one was asked for. After a failure, the destructor does.
    void end_trace();

private:
    /// The path that a flag names for a file of its own.
    std::filesystem::path side_file(const std::string& flag, const std::string& name, const request& asked);
    void leave_out_output(const std::string& name);
    void run_and_count(const std::function<void()>& read);

    table_options options_;
    inputs inputs_;
    std::optional<output> rejects_;
    status_line status_;
    std::unordered_set<std::string> said_;
    std::uint64_t bytes_done_ = 0;
    std::uint64_t reject_count_ = 0;
    context context_;
    std::optional<trace> trace_;
};

} // namespace millrace::cli
