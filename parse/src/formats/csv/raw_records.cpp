#include "formats/csv/raw_records.hpp"

#include "formats/csv/field.hpp"

#include <cstring>

namespace millrace::detail {
namespace {

void refuse_quote_faults(block& records, const text_rules& rules) {
    for (std::size_t index = 0; index < records.records().size(); ++index) {
        if (const auto fault = records.find_quote_fault(records.records()[index], rules))
            records.fail_at(index, *fault);
    }
}

/// For a well-formed quoted field. Gives the new size, which is the old one if it has no "".
std::size_t undouble(char* field, std::size_t size) noexcept {
    const char* next = field + 1;
    const char* const closing = field + size - 1;
    char* out = field;
    while (const auto* quote =
               static_cast<const char*>(std::memchr(next, '"', static_cast<std::size_t>(closing - next)))) {
        out = std::copy(next, quote + 1, out);
        next = quote + 2;
    }
    return out == field ? size : static_cast<std::size_t>(std::copy(next, closing, out) - field);
}

void unescape(block& records, const dialect& grammar) noexcept {
    const bool irregular = (records.text.progress().seen & seen::irregular) != 0;
    for (const record_span record : records.records()) {
        for (std::size_t entry = record.first; entry < record.first + record.count; ++entry) {
            const std::string_view raw = records.raw(entry);
            if (!raw.starts_with('"') && !grammar.escape) continue;
            char* const field = records.text.base() + records.field_begin(entry);
            const std::size_t size = irregular              ? read_field(grammar, raw, field).size
                                     : raw.starts_with('"') ? undouble(field, raw.size())
                                                            : raw.size();
            std::fill(field + size, field + raw.size(), field_filler);
        }
    }
}

} // namespace

raw_records::raw_records(block& records, const text_rules& rules) {
    if (records.may_have_quote_faults(rules.grammar)) refuse_quote_faults(records, rules);
    owned = std::exchange(records, {});
    records.failure = owned.failure;
    if (owned.records().empty()) return;
    layout = {owned.text.base(),
              owned.text.ends().data(),
              owned.records().data(),
              owned.records().size(),
              owned.locate(owned.field_begin(owned.records().front().first)).line,
              0,
              lifetime.current()};
    const unsigned flags = owned.text.progress().seen;
    if ((flags & seen::quotes) != 0) layout.marks |= field_marks::quotes;
    if ((flags & (seen::doubled | seen::irregular)) != 0) {
        layout.marks |= field_marks::filler;
        unescape(owned, rules.grammar);
    }
}

} // namespace millrace::detail
