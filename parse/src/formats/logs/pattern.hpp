#pragma once

#include "formats/logs/line_cells.hpp"

#include <millrace/parse/read/options.hpp>

namespace millrace::detail {

/// The option `pattern`: fields, with the text that stands between them.
class line_pattern {
public:
    /// Throws usage_error.
    line_pattern(std::string_view pattern, const reporter& report);

    /// The names of the cells. A field without a name has no cell.
    [[nodiscard]] const std::vector<std::string>& names() const noexcept { return names_; }

    /// Adds the types that an access log's columns have, where the options give none.
    void add_known_types(table_options& options) const;

    /// Sets the cells of the open row. With `ragged`, a line may end before its last field.
    [[nodiscard]] std::optional<line_fault> cut(std::string_view line, bool ragged, line_cells& cells) const;

private:
    struct part {
        std::string name;
        std::size_t cell = 0;
        std::size_t width = 0; ///< In characters. Zero means that the field ends at `after`.
        std::string after;
        bool is_quoted = false; ///< In an access log, the field ends at an unescaped quote.
    };

    void parse(std::string_view pattern, const reporter& report);
    void add_field(std::string_view inside, const reporter& report);
    [[nodiscard]] std::size_t end_of(const part& field, std::string_view line, std::size_t begin) const noexcept;
    void set_cell(const part& field, std::string_view text, bool has_backslash, line_cells& cells) const;

    std::string start_; ///< What stands before the first field.
    std::vector<part> parts_;
    std::vector<std::string> names_;
    std::size_t access_log_fields_ = 0; ///< How many fields `common` or `combined` stands for.
};

} // namespace millrace::detail
