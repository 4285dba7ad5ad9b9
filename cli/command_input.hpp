#pragma once

#include "arguments.hpp"
#include "inputs.hpp"
#include "terminal.hpp"

#include <millrace/io/trace.hpp>
#include <millrace/parse/table/batch.hpp>

#include <unordered_set>

namespace millrace::cli {

/// What every command does beside its own work: the inputs, progress, notices and rejects.
class command_input {
public:
    explicit command_input(const request& asked);

    [[nodiscard]] context& runtime() noexcept { return context_; }
    [[nodiscard]] source from() const { return inputs_.as_one(); }
    [[nodiscard]] const table_options& options() const noexcept { return options_; }
    [[nodiscard]] std::uint64_t bytes_done() const noexcept { return bytes_done_; }

    /// Prints each notice only once, since a writer that starts over repeats the notices of its first attempt.
    void say(const std::string& notice);
    /// The rejects must be passed in file order.
    void take_rejects(std::span<const reject> rejects);

    /// The options of a read whose types hold for all its rows. If there is an `undo`, the read may call it and
    /// start over.
    table_options for_final_types(std::function<void()> undo);

    /// Runs a typed read, and says how many rejects it had where the library does not.
    void run(const std::function<void()>& read);

    /// Writes the trace, if one was asked for. After a failure, the destructor writes it.
    void end_trace();

private:
    /// The path that a flag names for a file of its own.
    std::filesystem::path side_file(const std::string& flag, const std::string& name, const request& asked);
    void leave_out_output(const std::string& name);

    table_options options_;
    inputs inputs_;
    std::optional<output> rejects_;
    status_line status_;
    std::unordered_set<std::string> said_;
    bool is_quiet_;
    std::uint64_t bytes_done_ = 0;
    std::uint64_t reject_count_ = 0;
    context context_;
    std::optional<trace> trace_;
};

} // namespace millrace::cli
