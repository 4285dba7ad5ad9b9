#include "formats/csv/scan/field.hpp"

#include <algorithm>
#include <charconv>

namespace millrace::detail {
namespace {

class field_reader {
public:
    field_reader(const csv_grammar& grammar, std::string_view raw, char* out) noexcept
        : grammar_{grammar}, raw_{raw}, out_{out} {}

    field_text read() noexcept {
        while (grammar_.trims && more() && grammar_.is_blank(raw_[at_])) ++at_;
        if (more() && grammar_.is_quote(raw_[at_]) && (at_ == 0 || grammar_.quote_may_follow_blanks())) {
            read_quoted();
            if (grammar_.quoting != quoting::lenient) refuse_trailing_text();
        }
        read_unquoted();
        return result_;
    }

private:
    [[nodiscard]] bool more() const noexcept { return at_ < raw_.size(); }

    void note(quote_fault fault) noexcept {
        if (result_.fault != quote_fault::none) return;
        result_.fault = fault;
        result_.fault_at = at_;
    }

    /// Copies one byte, or the byte after an escape. Returns whether the byte was escaped.
    bool copy(bool in_quotes) noexcept {
        const bool escaped =
            grammar_.is_escape(raw_[at_], in_quotes) && at_ + 1 < raw_.size() && escapes(grammar_, raw_[at_ + 1]);
        if (escaped) ++at_;
        out_[result_.size++] = escaped ? read_sequence() : raw_[at_++];
        return escaped;
    }

    /// PostgreSQL's numeric escapes have up to three octal digits, or an x and up to two hexadecimal digits.
    char read_sequence() noexcept {
        if (const std::optional<char> meant = escaped_byte(grammar_.dump, raw_[at_])) {
            ++at_;
            return *meant;
        }
        const bool is_hex = raw_[at_] == 'x';
        if (is_hex) ++at_;
        const std::string_view digits = raw_.substr(at_, is_hex ? 2 : 3);
        unsigned number = 'x'; // Without digits, \x stands for a plain x.
        const char* const stop =
            std::from_chars(digits.data(), digits.data() + digits.size(), number, is_hex ? 16 : 8).ptr;
        at_ += static_cast<std::size_t>(stop - digits.data());
        if ((number & 0x80U) != 0) result_.has_made_bytes = true;
        return static_cast<char>(number);
    }

    void read_quoted() noexcept {
        result_.quoted = true;
        for (++at_; more(); copy(true)) {
            if (raw_[at_] == grammar_.quote) {
                ++at_;
                if (at_ == raw_.size() || raw_[at_] != grammar_.quote) return;
            }
        }
    }

    void refuse_trailing_text() noexcept {
        while (grammar_.quoting == quoting::standard && more() && grammar_.is_blank(raw_[at_])) ++at_;
        if (more()) note(quote_fault::text_after_closing);
    }

    void read_unquoted() noexcept {
        std::size_t kept = result_.size;
        while (more()) {
            const char byte = raw_[at_];
            if (byte == grammar_.quote && grammar_.quoting == quoting::strict) note(quote_fault::stray);
            if (copy(false) || !grammar_.trims || !grammar_.is_blank(byte)) kept = result_.size;
        }
        result_.size = kept;
    }

    const csv_grammar& grammar_;
    std::string_view raw_;
    char* out_;
    std::size_t at_ = 0;
    field_text result_;
};

} // namespace

field_text read_field(const csv_grammar& grammar, std::string_view raw, char* out) noexcept {
    return field_reader{grammar, raw, out}.read();
}

} // namespace millrace::detail
