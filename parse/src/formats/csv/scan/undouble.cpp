#include "formats/csv/scan/undouble.hpp"

#include <algorithm>

namespace millrace::detail {

void undouble_scalar(indexed_text& text) {
    char* opening = text.base() + text.begin();
    for (const std::uint32_t end : text.ends()) {
        char* const slot_end = text.base() + end;
        if (*opening == '"') {
            char* out = opening + 1;
            for (const char* from = out; from < slot_end; ++out) {
                *out = *from;
                from += *out == '"' ? 2 : 1;
            }
            std::fill(out, slot_end, field_filler);
        }
        opening = slot_end + 1;
    }
}

} // namespace millrace::detail
