#include "formats/csv/table_plan.hpp"

#include "text/ascii.hpp"

namespace millrace::detail {

value_kernel* kernel_for(const value_rule& rule, const value_syntax& syntax, bool may_be_quoted) noexcept {
    const auto may_be_number = [](const std::string& word) { return std::ranges::any_of(word, is_digit); };
    if (!rule.time_format.empty() || std::ranges::any_of(syntax.null_words, may_be_number)) return nullptr;
    const kernel_set& kernels = active_kernels();
    const std::size_t quoted = may_be_quoted ? 1 : 0;
    switch (rule.type.id) {
    case type_id::int32: return kernels.int32[quoted];
    case type_id::int64: return kernels.int64[quoted];
    case type_id::float32: return kernels.float32[quoted];
    case type_id::float64: return kernels.float64[quoted];
    case type_id::date: return kernels.date[quoted];
    case type_id::timestamp: return kernels.timestamp[quoted];
    default: return nullptr;
    }
}

} // namespace millrace::detail
