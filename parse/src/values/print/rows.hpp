#pragma once

#include "values/print/printed_text.hpp"

#include <span>
#include <string>
#include <vector>

namespace millrace::detail {

/// Holds the fixed text around the cells of a row: `{"a":`, `,"b":` and `}`.
class row_pattern {
public:
    row_pattern() = default;
    /// `parts` has one more entry than a row has cells.
    explicit row_pattern(std::span<const std::string> parts);

    /// Adds `rows` rows to `out`, which may be `text` itself. `cells` are ordered column after column. Unless `joined`
    /// is null, it gets the place of each row.
    void join(const printed_cell* cells, std::size_t rows, const printed_text& text, printed_text& out,
              printed_cell* joined = nullptr) const;

private:
    std::string bytes_; ///< The text of the parts, with padding.
    std::vector<printed_cell> parts_;
    bool has_single_separator_ = false;
};

} // namespace millrace::detail
