#pragma once

#include "flow/read/budget.hpp"

#include <millrace/io/source.hpp>
#include <millrace/runtime/task_local.hpp>

namespace millrace::detail {

/// The name of the sink that the running task's batches go to. When that task reads a folder or a pattern, the output
/// file is left out, because a second run would find the output of the first.
inline constinit const task_local<std::string> output_being_written;

/// What the passes of one read share, so that each gets the same files, and the same version of every file.
struct source_files {
    explicit source_files(source from) : whole{pinned_source(std::move(from), pin::descriptor)} {
        if (const std::string* const name = output_being_written.get()) output = *name;
    }

    source whole;
    std::string output;
    std::vector<source> members; ///< Empty unless `whole` stands for others, and has been opened.
};

/// The inputs that a pipeline reads. How many there are is known once the first has been opened.
class inputs {
public:
    virtual ~inputs() = default;

    /// The first input is opened alone, and tells the budget if there are more. The other inputs are then opened in
    /// parallel.
    virtual task<std::unique_ptr<input>> open(std::size_t index, budget& shares) = 0;
    [[nodiscard]] virtual std::size_t count() const noexcept = 0;
};

/// The files that a source stands for, or the source itself.
std::unique_ptr<inputs> inputs_of(std::shared_ptr<source_files> files);

} // namespace millrace::detail
