#pragma once

#include "formats/format.hpp"

namespace millrace::detail {

/// Tells whether the files of a source are one table: that takes a column which they all have.
class common_columns {
public:
    void add(const batch_plan& plan, const reporter& report);

    /// Throws a parse_error that lists the files, if no column is left.
    void require_any() const;

private:
    struct file {
        reporter report;
        std::string columns;
    };

    std::vector<std::string> names_;
    std::vector<file> different_; ///< The first few files whose columns are those of none before.
};

} // namespace millrace::detail
