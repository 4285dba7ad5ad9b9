#pragma once

#include "flow/read/budget.hpp"

namespace millrace {

class source;

namespace detail {

/// The inputs that a pipeline reads. How many there are is known once the first has been opened.
class inputs {
public:
    virtual ~inputs() = default;

    /// The first alone, which tells the budget if there are more. After that the others, in parallel.
    virtual task<std::unique_ptr<input>> open(std::size_t index, budget& shares) = 0;
    [[nodiscard]] virtual std::size_t count() const noexcept = 0;
};

/// The files that a source stands for, or the source itself.
std::unique_ptr<inputs> inputs_of(source from);

} // namespace detail
} // namespace millrace
