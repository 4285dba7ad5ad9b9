#include "formats/csv/scan/raw_records.hpp"

#include "formats/csv/scan/undouble.hpp"

namespace millrace::detail {
namespace {

void refuse_faults(block& records, const text_rules& rules) {
    for (std::size_t index = 0; index < records.records().size(); ++index) {
        if (const auto fault = records.find_fault(records.records()[index], rules)) records.fail_at(index, *fault);
    }
}

} // namespace

raw_records::raw_records(block& records, const text_rules& rules) {
    if (!rules.grammar.is_simple() || (records.text.progress().seen & seen::irregular) != 0) records.copy_fields(rules);
    if (records.may_have_faults(rules.grammar)) refuse_faults(records, rules);
    owned = std::exchange(records, {});
    owned.stop_charging();
    records.failure = owned.failure;
    if (owned.records().empty()) return;
    layout = {owned.cells().base(),
              owned.cells().ends().data(),
              owned.records().data(),
              owned.records().size(),
              owned.locate(owned.field_begin(owned.records().front().first)).line,
              0,
              lifetime.current()};
    const unsigned flags = owned.cells().progress().seen;
    if ((flags & seen::quotes) != 0) layout.marks |= field_marks::quotes;
    if ((flags & seen::doubled) != 0) active_undouble_kernel()(owned.text);
}

} // namespace millrace::detail
