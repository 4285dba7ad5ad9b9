#pragma once

#include "flow/budget.hpp"

#include <millrace/io/source.hpp>

namespace millrace::detail {

/// The inputs that a source stands for, which is known once the first has been opened.
class inputs {
public:
    /// The options and the budget must outlive it.
    inputs(source from, const read_options& options, budget& shares) noexcept
        : from_{std::move(from)}, options_{options}, shares_{shares} {}

    /// The first alone, which tells the budget if there are more. After that the others, in parallel.
    task<std::unique_ptr<input>> open(std::size_t index);

    [[nodiscard]] std::size_t count() const noexcept { return std::max<std::size_t>(members_.size(), 1); }

    /// Lets go of the source, which may hold a user's reader or a descriptor.
    void clear() noexcept;

private:
    std::optional<source> from_;
    const read_options& options_;
    budget& shares_;
    std::vector<source> members_;
};

} // namespace millrace::detail
