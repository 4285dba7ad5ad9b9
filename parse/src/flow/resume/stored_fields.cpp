#include "flow/resume/stored_fields.hpp"

#include "text/messages.hpp"

#include <millrace/io/detail/file_mark.hpp>
#include <millrace/parse/text/parse_as.hpp>
#include <millrace/parse/text/strip.hpp>

#include <charconv>

namespace millrace::detail {

field_writer::field_writer(std::string_view kind, std::uint64_t version)
    : line_{concat("millrace-", kind, ' ', version)} {}

void field_writer::add(std::uint64_t number) { (line_ += ' ') += std::to_string(number); }

// The equals sign in front keeps an empty text from vanishing as a field.
void field_writer::add(std::string_view text) {
    line_ += " =";
    for (const char each : text) {
        const auto byte = static_cast<unsigned char>(each);
        if (byte > ' ' && byte <= '~' && byte != '%' && byte != '"' && byte != '\'' && byte != '\\') {
            line_ += each;
        } else {
            line_ += {'%', "0123456789ABCDEF"[byte >> 4U], "0123456789ABCDEF"[byte & 15U]};
        }
    }
}

std::string field_writer::finish() const { return concat(line_, ' ', stored_hash(line_)); }

field_reader::field_reader(std::string_view line, std::string_view kind, std::uint64_t version)
    : rest_{strip(line)}, kind_{kind} {
    const std::string_view whole = rest_;
    if (rest_.empty() || next_field() != concat("millrace-", kind))
        throw usage_error{concat(in_quotes(whole), " is no ", kind, " of Millrace's")};
    if (const std::uint64_t found = number(); found > version)
        throw usage_error{concat("the ", kind, " has version ", found, ", so it needs a later release of Millrace")};
    const std::size_t checked_bytes = whole.rfind(' ');
    if (rest_.empty() || whole.substr(checked_bytes + 1) != std::to_string(stored_hash(whole.substr(0, checked_bytes))))
        refuse_damage();
    rest_.remove_suffix(std::min(rest_.size(), whole.size() - checked_bytes));
}

void field_reader::refuse_damage() const { throw usage_error{concat("the ", kind_, " is damaged or cut short")}; }

std::string_view field_reader::next_field() {
    if (rest_.empty()) refuse_damage();
    const std::string_view field = rest_.substr(0, rest_.find(' '));
    rest_.remove_prefix(std::min(rest_.size(), field.size() + 1));
    return field;
}

std::uint64_t field_reader::number() {
    const std::optional<std::uint64_t> value = parse_as<std::uint64_t>(next_field());
    if (!value) refuse_damage();
    return *value;
}

std::string field_reader::text() {
    const std::string_view field = next_field();
    if (!field.starts_with('=')) refuse_damage();
    std::string text;
    for (std::size_t at = 1; at < field.size(); ++at) {
        auto byte = static_cast<unsigned char>(field[at]);
        if (byte == '%') {
            const char* const digits = field.data() + at + 1;
            if (at + 2 >= field.size() || std::from_chars(digits, digits + 2, byte, 16).ptr != digits + 2)
                refuse_damage();
            at += 2;
        }
        text += static_cast<char>(byte);
    }
    return text;
}

} // namespace millrace::detail
