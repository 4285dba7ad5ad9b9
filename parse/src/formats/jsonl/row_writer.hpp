#pragma once

#include "formats/jsonl/sinks.hpp"

namespace millrace::detail {

/// The general path, and the reference for the walker: puts a parsed row into the columns, whatever it holds.
class row_writer {
public:
    /// Something that was left null.
    struct misfit {
        enum class cause : std::uint8_t { wrong_type, unknown_key, missing, rival_key };

        cause why;
        const json_sink* sink;   ///< For an unknown key, its object's.
        const json_token* value; ///< For an unknown key, its value. For a missing one, the object that lacks it.
        /// The column of the table that it is in, and all of the row's value for that. Null outside any.
        const json_sink* column;
        const json_token* column_value;
    };

    explicit row_writer(sink_tree& sinks) noexcept : sinks_{sinks} {}

    /// Writes the object that `parsed` holds as row number `row`. No column has that row yet.
    void write(const json_parser& parsed, std::size_t row);

    [[nodiscard]] const std::vector<misfit>& misfits() const noexcept { return misfits_; }
    /// A wanted key that the row has twice, or null.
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
    std::vector<std::pair<json_sink*, const json_token*>> members_; ///< Of all the objects being written.
    std::string scratch_;
};

} // namespace millrace::detail
