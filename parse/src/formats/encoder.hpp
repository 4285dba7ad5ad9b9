#pragma once

#include "text/messages.hpp"
#include "values/print/printed_text.hpp"

#include <millrace/parse/read/options.hpp>
#include <millrace/parse/table/batch.hpp>
#include <millrace/parse/write/options.hpp>

#include <array>

namespace millrace::detail {

struct row_range {
    batch rows;
    std::size_t first = 0;
    std::size_t count = 0;
};

/// The kinds of value that a format cannot write faithfully. Each kind is reported once, for its first case.
enum class caveat : std::uint8_t { formula, empty_row, value_is_null_word, not_finite };

inline constexpr std::size_t caveat_count = 4;

struct encoded_text {
    printed_text text;
    std::array<std::string, caveat_count> notices; ///< By caveat.

    std::string& notice(caveat about) noexcept { return notices[static_cast<std::size_t>(about)]; }
};

/// What an encoder is made from.
struct encoder_request {
    const schema& columns;
    const write_options& options;
    reporter report;       ///< Its input_name is the output's.
    std::string extension; ///< Of the output's name, in lower case and before any compression: ".tsv".
};

/// Turns batches of one schema into text. Any number of threads may use it at once.
class encoder {
public:
    encoder() = default;
    encoder(const encoder&) = delete;
    encoder& operator=(const encoder&) = delete;
    virtual ~encoder() = default;

    /// Adds what comes before the first row of a file. A byte order mark can stand only in an empty file.
    virtual void begin(encoded_text& out, bool file_is_empty) const = 0;
    virtual void encode(const row_range& range, encoded_text& out) const = 0;
    [[nodiscard]] virtual std::string_view line_end() const noexcept = 0;

    // The following members are used before rows are appended to a file.

    /// Returns the options for reading the file's first record.
    [[nodiscard]] virtual read_options first_record_options() const = 0;
    /// Returns the reason why the rows cannot follow that record, or an empty string if they can.
    [[nodiscard]] virtual std::string objection_to(std::span<const std::string> first_record) const = 0;
};

/// In formats.cpp: whether an output of this name, or with this extension, is written as JSON Lines.
bool writes_json(format chosen, std::string_view name) noexcept;

/// Makes the encoder for the format that the options or the extension name. Defined in formats.cpp. Throws usage_error.
std::unique_ptr<encoder> make_encoder(const encoder_request& asked);

/// Roughly the bytes of text that these rows of a column make, in any format.
std::size_t estimate_text_bytes(const column& values, std::size_t first, std::size_t count) noexcept;

} // namespace millrace::detail
