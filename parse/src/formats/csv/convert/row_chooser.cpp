#include "formats/csv/convert/row_chooser.hpp"

#include "formats/csv/layout/footer.hpp"
#include "formats/csv/layout/header.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace millrace::detail {
namespace {

/// Tells by a record's first bytes whether it could be blank, a comment, or the header again.
class record_screen {
public:
    record_screen(const csv_grammar& grammar, const table_outline& table) noexcept {
        const std::string_view header = table.header;
        if (!table.note_mark.empty()) flag(table.note_mark.front());
        // Where blanks separate the fields, a blank line is empty, and so has the wrong width or is not a record at
        // all.
        if (!grammar.splits_at_blanks) {
            for (const char byte : {' ', '\t', grammar.delimiter_text().front()}) flag(byte);
        }
        for (const char byte : {'\r', '\n', table_outline::mark_of_joined_file.front()}) flag(byte);
        const std::size_t known = std::min(header.size(), sizeof header_start_);
        std::copy_n(header.data(), known, reinterpret_cast<char*>(&header_start_));
        std::memset(&header_mask_, 0xFF, known);
        if (known == 0) header_start_ = 1; // No record matches this, since the mask is zero.
    }

    /// How many of the first records have `width` fields and raise no suspicion.
    [[nodiscard]] std::size_t count_plain(std::span<const record_span> records, std::size_t width,
                                          const indexed_text& text) const noexcept {
        const char* const bytes = text.base();
        const std::uint32_t* const ends_before = text.ends().data() - 1;
        const auto is_plain = [&](record_span record) {
            return record.count == width && !is_suspect(bytes + ends_before[record.first] + 1);
        };
        return static_cast<std::size_t>(std::ranges::find_if_not(records, is_plain) - records.begin());
    }

private:
    [[nodiscard]] bool is_suspect(const char* record) const noexcept {
        std::uint64_t start = 0;
        std::memcpy(&start, record, sizeof start);
        return suspect_[static_cast<unsigned char>(*record)] || (start & header_mask_) == header_start_;
    }

    void flag(char byte) noexcept { suspect_[static_cast<unsigned char>(byte)] = true; }

    std::array<bool, 256> suspect_{};
    std::uint64_t header_start_ = 0;
    std::uint64_t header_mask_ = 0;
};

std::string advice_about_width(const table_plan& plan, const row_rules& shape, bool is_short, const text_rules& rules) {
    const reporter& report = rules.report;
    std::string advice = rules.table.advice;
    if (advice.empty() && is_short) {
        advice = concat("if it lacks only its last values, ", report.enable("ragged"), "; ",
                        report.option("skip_footer"), " drops notes at the end");
    } else if (advice.empty()) {
        advice = shape.width_source == schema_as_width_source
                     ? concat("without a header, ", report.option("schema"), " must list every column")
                     : "quote the values that hold the delimiter";
    }
    // If most rows do not fit, the layout is wrong, and skipping such rows would lose good data.
    if (!rules.table.most_rows_fit)
        return rules.table.advice.empty()
                   ? concat(advice, "; check ", report.option("delimiter"), " and ", report.option("skip_rows"))
                   : advice;
    return plan.policy == on_error::fail
               ? concat(advice, "; to go on without such rows, ", report.set("on_error", "skip"))
               : advice;
}

} // namespace

row_chooser::row_chooser(block& records, const table_plan& plan, const row_rules& shape, const text_rules& rules)
    : chosen_rows{records, plan, rules}, shape_{shape} {
    if (records.ends_input && !records.failure && rules.table.watches_for_footer)
        footer_ = find_footer(records.text, records.text.ends().size(), rules.grammar, rules.table);
    choose();
    pad_short_rows();
}

void row_chooser::choose() {
    const std::span<const record_span> records = block_.records();
    const record_screen screen{rules_.grammar, rules_.table};
    // No record has a width of zero, so zero sends every record to examine().
    const std::size_t plain_width = block_.may_have_faults(rules_.grammar) ? 0 : plan_.width;
    rows_.resize(records.size());
    row_records_.resize(records.size());
    std::size_t count = 0;
    const auto take = [&](std::size_t first, std::size_t end) {
        std::ranges::transform(records.subspan(first, end - first), rows_.data() + count, &record_span::first);
        std::iota(row_records_.data() + count, row_records_.data() + count + (end - first),
                  static_cast<std::uint32_t>(first));
        count += end - first;
    };
    for (std::size_t next = 0; next < records.size(); ++next) {
        const std::size_t plain = screen.count_plain(records.subspan(next), plain_width, block_.text);
        take(next, next + plain);
        next += plain;
        if (next == records.size()) break;
        const verdict found = examine(static_cast<std::uint32_t>(next));
        if (found == verdict::stop) break;
        if (found == verdict::no_row) continue;
        short_rows_ += records[next].count < shape_.reach ? 1 : 0;
        take(next, next + 1);
    }
    keep_rows(count);
}

row_chooser::verdict row_chooser::examine(std::uint32_t record) {
    const std::string_view text = raw(record);
    if (rules_.grammar.is_blank_record(text) || (text.empty() && plan_.width != 1)) {
        if (shape_.keeps_empty_rows) return verdict::row;
        ++blank_rows_;
        return verdict::no_row;
    }
    if (rules_.table.is_note(text, block_.records()[record].count)) return verdict::no_row;
    if (rules_.table.repeats_header(text)) {
        if (!repeated_header_) repeated_header_ = record;
        return verdict::no_row;
    }
    const std::optional<parse_error> fault = find_shape_fault(record);
    return !fault ? verdict::row : refuse(record, *fault) ? verdict::stop : verdict::no_row;
}

std::optional<parse_error> row_chooser::find_shape_fault(std::uint32_t record) {
    const record_span fields = block_.records()[record];
    if (auto found = block_.may_have_faults(rules_.grammar) ? block_.find_fault(fields, rules_) : std::nullopt)
        return found;
    bool fits = fields.count >= plan_.width || plan_.ragged;
    for (std::size_t extra = plan_.width; fits && extra < fields.count; ++extra)
        fits = read_cell(block_.cell(fields.first + extra), rules_.grammar, plan_.syntax, scratch_).text.empty();
    if (fits) return std::nullopt;
    const bool is_short = fields.count < plan_.width;
    const std::string advice =
        is_in_footer(record) && plan_.policy == on_error::fail
            ? advice_about_footer() + (is_short ? "; if not, " + rules_.report.enable("ragged") : "")
            : advice_about_width(plan_, shape_, is_short, rules_);
    return rules_.report.error(fault_kind::field_count, block_.locate(block_.field_begin(fields.first)),
                               concat("the row ", in_quotes(raw(record)), " has ", count_of(fields.count, "field"),
                                      ", but ", shape_.width_source, " has ", plan_.width, "; ", advice));
}

bool row_chooser::is_in_footer(std::uint32_t record) const noexcept {
    return footer_.records != 0 && block_.records()[record].first >= footer_.first_entry;
}

std::string row_chooser::advice_about_footer() const {
    const reporter& report = rules_.report;
    const std::uint64_t labels = rules_.table.label_records;
    return concat(footer_.records == 1 ? "if the last row is" : concat("if the last ", footer_.records, " rows are"),
                  " a summary or a footer, ",
                  report.set("skip_footer", concat(rules_.footer_records + footer_.records)),
                  labels != 0 ? " and " + report.set("skip_after_header", concat(labels)) : "");
}

bool row_chooser::refuse_value(std::size_t row, const parse_error& fault) {
    const std::uint32_t record = row_records_[row];
    const bool blames_footer = is_in_footer(record) && plan_.policy == on_error::fail && rules_.table.starts_with_value;
    if (!blames_footer) return chosen_rows::refuse_value(row, fault);
    const std::string what =
        concat("the row ", in_quotes(raw(record)), " does not fit the types of the columns; ", advice_about_footer());
    return chosen_rows::refuse_value(
        row, rules_.report.error(fault.kind(), {fault.line(), fault.offset(), fault.field()}, what));
}

place row_chooser::place_of(std::size_t row, std::size_t field) noexcept {
    const record_span record = block_.records()[row_records_[row]];
    return block_.locate(field < record.count ? block_.field_begin(record.first + field)
                                              : block_.text.ends()[record.first + record.count - 1],
                         field + 1);
}

// A short row gets a copy of its index entries, followed by made-up entries for empty cells.
void row_chooser::pad_short_rows() {
    if (short_rows_ == 0) return;
    indexed_text& cells = block_.cells();
    cells.room(shape_.reach);
    std::uint32_t* next = cells.spare_entries(short_rows_ * (shape_.reach + 1));
    const std::uint32_t* const ends = cells.ends().data();
    for (std::size_t row = 0; row < rows_.size(); ++row) {
        const record_span record = block_.records()[row_records_[row]];
        if (record.count >= shape_.reach) continue;
        rows_[row] = static_cast<std::uint32_t>(next + 1 - ends);
        next = std::copy_n(ends + record.first - 1, record.count + 1, next);
        for (std::size_t field = record.count; field < shape_.reach; ++field, ++next) *next = next[-1] + 1;
    }
}

void row_chooser::add_notes(decoded_block& out, column_arena& /*arena*/) {
    const auto remark = [&](std::uint32_t record, std::string topic, std::string_view what) {
        const place where = block_.locate(block_.field_begin(block_.records()[record].first));
        out.remarks.push_back({rows_before(record), std::move(topic), rules_.report.at(where, what)});
    };
    // A bad value that ends the read has dropped the records after it.
    if (repeated_header_ && *repeated_header_ < block_.records().size())
        remark(*repeated_header_, "repeated header", "skipped a row that repeats the header, here and from here on");
    const auto kept =
        std::ranges::partition_point(row_records_, [&](std::uint32_t record) { return !is_in_footer(record); });
    if (kept != row_records_.end() && !block_.failure)
        remark(*kept, "footer", concat("kept ", in_quotes(raw(*kept)), " as data; ", advice_about_footer()));
}

} // namespace millrace::detail
