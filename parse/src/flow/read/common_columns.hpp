#pragma once

#include "formats/format.hpp"

namespace millrace::detail {

/// Checks that the files of a source form one table, which requires at least one column that they all have.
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
    std::vector<file> different_; ///< The first few files whose columns differ from those of every earlier file.
};

} // namespace millrace::detail
