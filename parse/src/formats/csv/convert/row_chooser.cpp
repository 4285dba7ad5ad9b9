#include "formats/csv/convert/row_chooser.hpp"

#include "formats/csv/layout/header.hpp"
#include "table/rejects.hpp"

#include <algorithm>
#include <cstring>

namespace millrace::detail {
namespace {

/// The byte order mark, which a header may keep when its file is joined to another.
constexpr std::string_view mark_of_joined_file = "\xEF\xBB\xBF";

/// Tells by a record's first bytes whether it could be blank, or the header again.
class record_screen {
public:
    record_screen(const csv_grammar& grammar, std::string_view header) noexcept {
        // Where blanks part fields, a blank line is empty, and so has the wrong width or none.
        if (!grammar.splits_at_blanks) {
            for (const char byte : {' ', '\t', grammar.delimiter_text().front()}) flag(byte);
        }
        for (const char byte : {'\r', '\n', mark_of_joined_file.front()}) flag(byte);
        const std::size_t known = std::min(header.size(), sizeof header_start_);
        std::copy_n(header.data(), known, reinterpret_cast<char*>(&header_start_));
        std::memset(&header_mask_, 0xFF, known);
        if (known == 0) header_start_ = 1; // Which nothing matches.
    }

    [[nodiscard]] bool is_suspect(const char* record) const noexcept {
        std::uint64_t start = 0;
        std::memcpy(&start, record, sizeof start);
        return suspect_[static_cast<unsigned char>(*record)] || (start & header_mask_) == header_start_;
    }

private:
    void flag(char byte) noexcept { suspect_[static_cast<unsigned char>(byte)] = true; }

    std::array<bool, 256> suspect_{};
    std::uint64_t header_start_ = 0;
    std::uint64_t header_mask_ = 0;
};

parse_error wrong_field_count(const table_plan& plan, const row_rules& shape, std::size_t count, std::string_view raw,
                              place where, const reporter& report) {
    const std::string remedy = count < plan.width ? concat(report.enable("ragged"), " to pad short rows, ",
                                                           report.option("skip_footer"), " for notes at the end")
                               : shape.width_source == schema_as_width_source
                                   ? concat("without a header, ", report.option("schema"),
                                            " must list every column; check ", report.option("delimiter"))
                                   : concat("quote values that hold the delimiter, check ", report.option("delimiter"),
                                            " and ", report.option("skip_rows"));
    return report.error(fault_kind::field_count, where,
                        concat("the row ", in_quotes(raw), " has ", count_of(count, "field"), ", but ",
                               shape.width_source, " has ", plan.width, "; ", remedy,
                               plan.policy == on_error::fail ? ", or " + report.set("on_error", "skip") : ""));
}

place place_of_field(block& text, record_span record, std::size_t field) noexcept {
    return text.locate(field < record.count ? text.field_begin(record.first + field)
                                            : text.text.ends()[record.first + record.count - 1],
                       field + 1);
}

} // namespace

bool repeats_header(std::string_view record, std::string_view header) noexcept {
    if (record.starts_with(mark_of_joined_file)) record.remove_prefix(mark_of_joined_file.size());
    return !header.empty() && record == header;
}

// A bad cell takes two bytes at the least. Its reject is held twice while they are sorted, and names the input twice.
std::size_t reject_growth(const reporter& report) noexcept {
    constexpr std::size_t message_bytes = 200;
    return (2 * sizeof(reject) + message_bytes + 2 * report.input_name.size()) / 2 + most_record_copies;
}

row_chooser::row_chooser(block& records, const table_plan& plan, const row_rules& shape, const text_rules& rules)
    : block_{records}, plan_{plan}, shape_{shape}, rules_{rules}, blank_rows_{records.empty_lines()} {
    choose();
    pad_short_rows();
}

std::string_view row_chooser::raw(std::uint32_t record) const noexcept {
    return block_.raw(block_.records()[record].first, block_.records()[record].count);
}

void row_chooser::choose() {
    const std::span<const record_span> records = block_.records();
    const record_screen screen{rules_.grammar, shape_.header};
    const char* const text = block_.text.base();
    const std::uint32_t* const ends = block_.text.ends().data();
    // No record has a width of zero.
    const std::size_t plain_width = block_.may_have_faults(rules_.grammar) ? 0 : plan_.width;
    rows_.resize(records.size());
    row_records_.resize(records.size());
    std::size_t count = 0;
    for (std::uint32_t index = 0; index < records.size(); ++index) {
        const record_span record = records[index];
        if (record.count != plain_width || screen.is_suspect(text + (ends + record.first)[-1] + 1)) [[unlikely]] {
            const verdict found = examine(index);
            if (found == verdict::stop) break;
            if (found == verdict::no_row) continue;
            short_rows_ += record.count < shape_.reach ? 1 : 0;
        }
        rows_[count] = record.first;
        row_records_[count++] = index;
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
    const bool is_header = repeats_header(text, shape_.header);
    const std::optional<parse_error> fault =
        is_header && plan_.policy != on_error::fail ? repeated_header(record) : find_shape_fault(record);
    if (fault) return refuse(record, is_header ? repeated_header(record) : *fault) ? verdict::stop : verdict::no_row;
    if (is_header && !kept_header_) kept_header_ = record;
    return verdict::row;
}

std::optional<parse_error> row_chooser::find_shape_fault(std::uint32_t record) {
    const record_span fields = block_.records()[record];
    if (auto found = block_.may_have_faults(rules_.grammar) ? block_.find_fault(fields, rules_) : std::nullopt)
        return found;
    bool fits = fields.count >= plan_.width || plan_.ragged;
    for (std::size_t extra = plan_.width; fits && extra < fields.count; ++extra)
        fits = read_cell(block_.cell(fields.first + extra), rules_.grammar, plan_.syntax, scratch_).text.empty();
    if (fits) return std::nullopt;
    return wrong_field_count(plan_, shape_, fields.count, raw(record), block_.locate(block_.field_begin(fields.first)),
                             rules_.report);
}

parse_error row_chooser::repeated_header(std::uint32_t record) {
    const std::string remedy =
        plan_.policy == on_error::fail ? "; to drop such rows, " + rules_.report.set("on_error", "skip") : "";
    return rules_.report.error(fault_kind::header, block_.locate(block_.field_begin(block_.records()[record].first)),
                               "the row repeats the header" + remedy);
}

bool row_chooser::refuse(std::uint32_t record, const parse_error& fault) {
    if (plan_.policy == on_error::fail) {
        block_.fail_at(record, fault);
    } else {
        refused_.push_back({record, reject{fault, {}}});
    }
    return plan_.policy == on_error::fail;
}

bool row_chooser::refuse_value(std::size_t row, const parse_error& fault) {
    const std::uint32_t record = row_records_[row];
    if (!refuse(record, repeats_header(raw(record), shape_.header) ? repeated_header(record) : fault)) return false;
    keep_rows(row);
    return true;
}

place row_chooser::place_of(std::size_t row, std::size_t field) noexcept {
    return place_of_field(block_, block_.records()[row_records_[row]], field);
}

void row_chooser::keep_rows(std::size_t count) {
    rows_.resize(count);
    row_records_.resize(count);
}

// A short row gets a copy of its index entries, followed by made-up ones for empty cells.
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

void row_chooser::leave_out(std::span<const std::size_t> skipped) {
    std::size_t count = 0;
    for (std::size_t row = 0; row < rows_.size(); ++row) {
        if (!skipped.empty() && skipped.front() == row) {
            skipped = skipped.subspan(1);
            continue;
        }
        rows_[count] = rows_[row];
        row_records_[count++] = row_records_[row];
    }
    keep_rows(count);
}

void row_chooser::report_to(decoded_block& out) {
    const auto rows_before = [&](std::uint32_t record) {
        return static_cast<std::size_t>(std::ranges::lower_bound(row_records_, record) - row_records_.begin());
    };
    out.blank_rows += blank_rows_;
    if (kept_header_ && rows_before(*kept_header_) < rows_.size())
        out.remarks.push_back({rows_before(*kept_header_), "repeated header", repeated_header(*kept_header_).what()});

    std::ranges::sort(refused_, {}, [](const refused& each) { return each.said.offset; });
    out.batch->rejects.reserve(refused_.size());
    for (std::size_t index = 0, copies = 0; index < refused_.size(); ++index) {
        refused& each = refused_[index];
        const std::string_view text = raw(each.record);
        copies = index != 0 && refused_[index - 1].record == each.record ? copies + 1 : 1;
        if (reject_has_record(copies, text.size())) each.said.raw = text;
        out.batch->rejects.push_back(std::move(each.said));
        out.reject_rows.push_back(rows_before(each.record));
    }
    out.reject_value = [&text = block_, &plan = plan_, &report = rules_.report,
                        records = std::move(row_records_)](const value_address& value, std::string_view what) {
        const record_span record = text.records()[records[value.row]];
        const std::optional<std::size_t> column = plan.described->find(value.column);
        const place where = column ? place_of_field(text, record, plan.columns[*column].field)
                                   : text.locate(text.field_begin(record.first));
        return reject{report.error(fault_kind::value, where, what, value.path()), text.raw(record.first, record.count)};
    };
}

} // namespace millrace::detail
