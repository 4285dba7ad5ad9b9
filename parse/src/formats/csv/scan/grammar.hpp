#pragma once

#include "text/lines.hpp"

#include <millrace/parse/read/quoting.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace millrace::detail {

/// Which database's backslash sequences a text uses. With `none`, the byte after an escape stands for itself.
enum class dump_kind : std::uint8_t { none, postgres, mysql };

/// The byte that marks the end of a DOS file.
inline constexpr char dos_end = '\x1A';

/// The grammar of a text. The defaults describe plain lines, each of which is one field.
///
/// No mark holds a line end, a quote or an escape, and the comment mark holds no delimiter. So the
/// scanner can tell what a byte is without looking ahead.
struct csv_grammar {
    /// The scanner looks back over a whole delimiter, so a mark must fit in the padding in front of a text.
    static constexpr std::size_t longest_mark_bytes = 32;

    char delimiter = '\n'; ///< Zero if long_delimiter or splits_at_blanks is used.
    millrace::quoting quoting = millrace::quoting::none;
    std::optional<char> escape = {};
    std::string comment = {};
    bool trims = false; ///< Blanks around a value are not part of it.
    char quote = '"';
    std::string long_delimiter = {}; ///< Two bytes or more. The leftmost match counts.
    bool splits_at_blanks = false;   ///< A run of blanks separates two fields. Blanks around a line are ignored.
    dump_kind dump = dump_kind::none;
    bool returns_are_text = false;  ///< Only LF ends a record.
    bool keeps_empty_lines = false; ///< An empty line is a record of one field.
    bool feeds_are_text = false;    ///< CRLF ends a record, and an LF by itself does not.
    /// The escape counts only inside quotes, and is text unless a quote or an escape follows it.
    bool escapes_in_quotes_only = false;

    /// `mark` is "whitespace", or the delimiter's bytes.
    void use_delimiter(const std::string& mark);
    void use_dump(dump_kind whose) noexcept;
    void use_spark_escapes(char mark) noexcept;

    [[nodiscard]] bool is_lines() const noexcept { return delimiter == '\n'; }
    [[nodiscard]] bool has_quotes() const noexcept { return quoting != millrace::quoting::none; }

    /// Whether the column kernels can read the fields in place. Any other grammar needs a plain_copy.
    [[nodiscard]] bool is_simple() const noexcept {
        return !escape && long_delimiter.empty() && !splits_at_blanks && (quote == '"' || !has_quotes());
    }

    [[nodiscard]] bool is_quote(char byte) const noexcept { return byte == quote && has_quotes(); }
    [[nodiscard]] bool is_separator(char byte) const noexcept { return byte == delimiter || is_line_end(byte); }
    [[nodiscard]] bool is_blank(char byte) const noexcept { return (byte == ' ' || byte == '\t') && byte != delimiter; }
    [[nodiscard]] bool ends_record(char byte, bool follows_ending_return) const noexcept {
        return byte == '\n' ? !feeds_are_text || follows_ending_return : byte == '\r' && !returns_are_text;
    }
    [[nodiscard]] bool is_escape(char byte, bool in_quotes) const noexcept {
        return byte == escape && (in_quotes || !escapes_in_quotes_only);
    }

    /// Whether a field starts after its leading blanks, as in `1, "a, b"`.
    [[nodiscard]] bool quote_may_follow_blanks() const noexcept {
        return trims && quoting == millrace::quoting::standard;
    }

    /// The delimiter as it is written, or a space for runs of blanks.
    [[nodiscard]] std::string_view delimiter_text() const noexcept {
        if (splits_at_blanks) return " ";
        return long_delimiter.empty() ? std::string_view{&delimiter, 1} : long_delimiter;
    }

    /// Returns the field in a `slot`, which is all the text between two entries of the index. The start of a long
    /// delimiter, or the blanks that separate the field from its neighbours, are removed.
    [[nodiscard]] std::string_view field_in(std::string_view slot, bool ends_its_record) const noexcept;

    /// These take a whole record, without its line end.
    [[nodiscard]] bool is_empty_line(std::string_view record) const noexcept;
    /// Whether the record is a comment, or holds nothing but the end mark of a DOS file.
    [[nodiscard]] bool is_ignored(std::string_view record) const noexcept;
    /// Whether the record holds nothing but delimiters and trimmed blanks. In a dump such fields are empty strings, so
    /// no record is blank.
    [[nodiscard]] bool is_blank_record(std::string_view record) const noexcept;
};

} // namespace millrace::detail
