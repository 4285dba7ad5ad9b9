#include "formats/csv/layout/sampler.hpp"

namespace millrace::detail {
namespace {

constexpr std::size_t fewest_sampled_records = 4;
constexpr std::size_t largest_sample_scale = 64;

} // namespace

std::optional<sample> sampler::take(preview& start, std::size_t lines, bool drops_blank_rows) {
    while (const auto prefix = start.look(lines * scale_, sample_bytes * scale_)) {
        sample records{*prefix, rules_, syntax_};
        const bool is_cramped = prefix->text.size() == sample_bytes * scale_;
        const std::size_t wanted = is_cramped ? std::min(lines, fewest_sampled_records) : 1;
        const bool is_largest = scale_ >= largest_sample_scale;
        if (records.failure() || records.is_whole_input() || records.size() >= (is_largest ? 1 : wanted)) {
            scale_ = 1;
            return records;
        }
        // Even blank rows that should be kept are dropped at the largest size, so that the sample cannot grow without
        // bound.
        const bool drops = records.size() == 0 && records.covered_bytes() != 0 &&
                           (drops_blank_rows || (is_largest && lines * scale_ >= sample_lines));
        if (drops) {
            blank_rows_ += records.blank_rows();
            start.skip(records.covered_bytes());
        }
        // The sample grows a line at a time at first, or a slow stream would be asked for more than is needed.
        if (!drops || lines * scale_ < sample_lines) scale_ += lines * scale_ < 16 ? 1 : scale_;
    }
    return std::nullopt;
}

bool sampler::skip_records(preview& start, std::uint64_t& left) {
    text_rules rules = rules_;
    rules.grammar.keeps_empty_lines = true;
    rules.footer_records = 0;
    rules.doubts_long_quotes = false;
    rules.invalid = invalid_text::passes;
    while (left != 0) {
        const auto prefix = start.look(std::min<std::uint64_t>(left, sample_lines) * scale_, sample_bytes * scale_);
        if (!prefix) return false;
        const split_prefix split{*prefix, rules};
        const indexed_text& text = split.records.text;
        const std::span<const record_span> records = split.records.records();
        const bool has_enough = records.size() >= left;
        if (!has_enough && split.records.failure) std::rethrow_exception(split.records.failure);
        start.skip(has_enough ? text.ends()[records[left - 1].first + records[left - 1].count - 1] + 1 - text.begin()
                              : text.size());
        scale_ = text.size() == 0 && !split.whole ? scale_ * 2 : 1;
        left = has_enough || split.whole ? 0 : left - records.size();
    }
    return true;
}

} // namespace millrace::detail
