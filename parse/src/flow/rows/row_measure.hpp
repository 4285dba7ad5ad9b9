#pragma once

#include "flow/rows/member_tree.hpp"

namespace millrace::detail {

/// Estimates the bytes that one struct takes in columns.
class row_measure {
public:
    /// The members must outlive the row_measure.
    explicit row_measure(std::span<const member_node> members) { add(members, 0); }

    [[nodiscard]] std::size_t operator()(const char* row) const;

private:
    void add(std::span<const member_node> members, std::ptrdiff_t offset);

    std::size_t fixed_bytes_ = 0;
    // These members are listed by their offsets in the row.
    std::vector<std::ptrdiff_t> strings_;
    std::vector<std::pair<std::ptrdiff_t, const member_node*>> others_of_variable_size_;
};

} // namespace millrace::detail
