#pragma once

#include "formats/jsonl/sinks.hpp"

namespace millrace::detail {

/// Puts a parsed row into the columns, whatever the row holds. This is the general path, and the walker's reference.
class row_writer {
public:
    /// Describes a value or a key that did not fit, and was left null.
    struct misfit {
        enum class cause : std::uint8_t { wrong_type, unknown_key, missing, rival_key };

        cause why;
        const json_sink* sink;   ///< For an unknown key, this is the sink of its object.
        const json_token* value; ///< An unknown key's value, or the object that lacks a missing key.
        /// These are the top-level column that holds the misfit, and the row's whole value for that column. Both are
        /// null if the misfit is outside any column.
        const json_sink* column;
        const json_token* column_value;
    };

    explicit row_writer(sink_tree& sinks) noexcept : sinks_{sinks} {}

    /// Writes the object that `parsed` holds as row number `row`. No column has that row yet.
    void write(const json_parser& parsed, std::size_t row);

    [[nodiscard]] const std::vector<misfit>& misfits() const noexcept { return misfits_; }
    /// Returns a wanted key that the row has twice, or null.
    [[nodiscard]] const json_token* repeated_key() const noexcept { return repeated_key_; }

private:
    void write_value(json_sink& sink, const json_token& value, std::size_t row);
    bool write_cell(json_sink& sink, const json_token& value, std::size_t row);
    bool write_scalar(json_sink& sink, const json_token& value);
    void write_members(json_sink& object, const json_token& value, std::size_t row);
    void write_raw(const json_sink& sink, const json_token& value);
    void check_present(std::span<const json_sink* const> required, const json_token& object, std::size_t row);
    void note(misfit::cause why, const json_sink& sink, const json_token& value);

    sink_tree& sinks_;
    const json_parser* parsed_ = nullptr;
    std::vector<misfit> misfits_;
    const json_token* repeated_key_ = nullptr;
    const json_sink* column_ = nullptr;
    const json_token* column_value_ = nullptr;
    std::vector<std::pair<json_sink*, const json_token*>> members_; ///< The members of all the objects being written.
    std::string scratch_;
};

} // namespace millrace::detail
