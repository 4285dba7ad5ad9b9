#pragma once

#include "formats/logs/line_cells.hpp"

#include <unordered_map>

namespace millrace::detail {

/// One `key=value` of a line.
struct logfmt_pair {
    std::string_view key;
    std::string_view written; ///< The value, with its quotes if it has any.
    bool is_flag = false;     ///< The key stands alone, which means true.

    /// Returns the value without quotes and escapes. The result may lie in `scratch`.
    [[nodiscard]] std::string_view text(std::string& scratch) const;
};

/// Gives each known key the number of its cell. Any number of threads may use it at once.
using logfmt_keys = std::unordered_map<std::string_view, std::uint32_t>;

/// Cuts the lines of one block. The cutter expects each key to follow the same key as last time, which saves the search
/// for the key's end and the look-up.
class logfmt_cutter {
public:
    /// The keys must outlive the cutter, and so must each line that is cut.
    explicit logfmt_cutter(const logfmt_keys& keys);

    /// Sets the cells of the open row. The line is padded.
    [[nodiscard]] std::optional<line_fault> cut(std::string_view line, line_cells& cells);

    /// The pairs of the last line whose keys have no cell.
    [[nodiscard]] std::span<const logfmt_pair> unknown_pairs() const noexcept { return unknown_; }
    /// A known key that the last line has twice, or nothing.
    [[nodiscard]] std::string_view repeated_key() const noexcept { return repeated_; }

private:
    static constexpr std::uint32_t no_cell = ~std::uint32_t{0};

    struct key_state {
        std::string_view key;
        std::uint32_t cell = no_cell;
        std::uint32_t next = 0; ///< The state of the key that followed this one the last time.
    };

    std::uint32_t state_of(std::string_view key);
    void store(const logfmt_pair& pair, std::uint32_t cell, bool has_backslash, line_cells& cells);

    const logfmt_keys& keys_;
    std::vector<key_state> states_; ///< The first stands for the start of a line.
    std::unordered_map<std::string_view, std::uint32_t> state_by_key_;
    std::vector<logfmt_pair> unknown_;
    std::string_view repeated_;
    std::string scratch_;
};

} // namespace millrace::detail
