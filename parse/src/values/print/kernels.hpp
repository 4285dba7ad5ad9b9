#pragma once

#include "values/print/numbers.hpp"
#include "values/print/strings.hpp"

namespace millrace::detail {

/// Says where a printer's results go: cells count from `base`, and the room starts at `out`.
struct print_target {
    std::span<printed_cell> cells;
    char* base;
    char* out;

    [[nodiscard]] printed_cell cell(const char* begin, const char* end) const noexcept {
        return {static_cast<std::size_t>(begin - base), static_cast<std::size_t>(end - begin)};
    }
};

struct join_request {
    std::span<const printed_cell> parts;
    const char* part_bytes;
    bool has_single_separator; ///< The first part is empty, and all parts between cells are the same single byte.
    const printed_cell* cells;
    const char* cell_bytes;
    std::size_t rows;
    printed_cell* joined;
};

/// Each printer that returns a pointer returns the end of what it wrote.
struct printer_set {
    bool (*values)(data_type type, const void* values, print_target to);
    char* (*json_strings)(string_run strings, print_target to);
    char* (*fields)(const field_quoting& rules, string_run strings, print_target to, std::string_view& formula);
    char* (*rows)(const join_request& request, const char* base, char* out);
};

const printer_set& active_printers() noexcept;

/// Fills one slot by the reference, and returns whether the value is finite.
bool print_in_slot(data_type type, const void* values, std::size_t index, const print_target& to);

bool print_values_plainly(data_type type, const void* values, print_target to);
char* print_json_strings_plainly(string_run strings, print_target to);
char* print_fields_plainly(const field_quoting& rules, string_run strings, print_target to, std::string_view& formula);
char* join_rows_plainly(const join_request& request, const char* base, char* out);

} // namespace millrace::detail
