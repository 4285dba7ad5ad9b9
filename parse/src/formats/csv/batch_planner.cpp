#include "formats/csv/batch_planner.hpp"

#include "formats/csv/converter.hpp"
#include "formats/csv/opening.hpp"
#include "formats/csv/planner.hpp"
#include "formats/csv/splitter.hpp"
#include "values/times.hpp"

namespace millrace::detail {
namespace {

// Types are inferred from the records in this much of the text.
constexpr std::size_t sampled_lines = 10'000;
constexpr std::size_t sampled_bytes = std::size_t{1} << 20U;
constexpr std::size_t fewest_sampled_records = 4;

void check_options(const table_options& options) {
    if (options.decimal != '.' && options.decimal != ',') throw usage_error{"the decimal mark must be '.' or ','"};
    if (options.thousands.find_first_of(concat("0123456789+-eE", options.decimal)) != std::string::npos) {
        throw usage_error{
            "the thousands mark must differ from the decimal mark, and from anything else that a number holds"};
    }
    if (!options.date_format.empty()) check_time_format(options.date_format);
    for (const auto& [name, format] : options.column_formats) check_time_format(format);
    for (const field& given : options.schema) {
        if (given.type.id == type_id::decimal) schema::from_string("x:" + to_string(given.type));
    }
}

class csv_batch_plan final : public csv_plan<batch_plan> {
public:
    csv_batch_plan(text_rules rules, planned_table planned, std::string opening) noexcept
        : csv_plan{std::move(rules)}, table_{std::move(planned.plan)}, findings_{std::move(planned.findings)},
          opening_{std::move(opening)} {}

    [[nodiscard]] memory_needs needs() const noexcept override {
        constexpr std::size_t bookkeeping_bytes = sizeof(record_span) + 2 * sizeof(std::uint32_t);
        constexpr std::size_t reject_growth = 200; // A reject and its message, for a cell of two bytes.
        std::size_t row_bytes = bookkeeping_bytes;
        for (const column_plan& column : table_.columns)
            row_bytes += std::max(value_bytes(column.type.id), sizeof(std::int32_t));
        // A row has a separator for each field, unless it may be short.
        const std::size_t rows_growth = table_.ragged ? row_bytes + table_.width * sizeof(std::uint32_t)
                                                      : row_bytes / std::max<std::size_t>(table_.width, 1) + 1;
        return {indexed_growth + rows_growth + (table_.policy == on_error::fail ? 0 : reject_growth), row_bytes};
    }

    [[nodiscard]] const std::shared_ptr<const schema>& described() const noexcept override { return table_.described; }
    [[nodiscard]] std::vector<column_shape> findings() const override { return findings_; }

    [[nodiscard]] bool can_widen() const noexcept override {
        return std::ranges::any_of(
            table_.columns, [](const column_plan& each) { return each.inferred && each.type.id != type_id::string; });
    }

    [[nodiscard]] std::size_t opening_bytes() const noexcept override { return opening_.size(); }
    [[nodiscard]] std::optional<std::size_t> data_offset_in(std::string_view start) const noexcept override {
        return !opening_.empty() && start == opening_ ? std::optional{opening_.size()} : std::nullopt;
    }

    [[nodiscard]] decoded_block decode(text_block& records, column_arena& arena) const override {
        csv_block& own = verified(records);
        if (own.records.text.size() == 0) return {};
        decoded_block decoded = convert(own.records, table_, own.rules, arena);
        own.failure = own.records.failure;
        return decoded;
    }

private:
    table_plan table_;
    std::vector<column_shape> findings_;
    std::string opening_; ///< The header, if it is the first line and says all about the table's form.
};

class csv_batch_planner final : public planner<batch_plan> {
public:
    explicit csv_batch_planner(const plan_request& request)
        : request_{request}, opening_{request.options, request.report},
          lines_{request.options.schema.empty() ? sampled_lines : 1} {
        check_options(request.options);
    }

    std::shared_ptr<const batch_plan> advance(preview& start) override {
        if (!first_offset_) first_offset_ = start.origin().at.offset;
        if (!opening_.advance(start)) return nullptr;
        std::optional<sample> records = take_sample(start);
        if (records && lines_ != sampled_lines && !first_record_settles_plan(*records, request_.options)) {
            lines_ = sampled_lines;
            scale_ = 1;
            records = take_sample(start);
        }
        if (!records) return nullptr;

        planned_table planned = plan_table(*records, request_);
        notices = std::move(planned.notices);
        std::string opening;
        if (planned.data_offset) {
            // A header without a line end was given one, which the input does not hold.
            const auto header = start.look(unlimited, *planned.data_offset - start.origin().at.offset);
            if (planned.header_says_all && start.origin().at.offset == first_offset_ && !header->whole)
                opening = header->text;
            start.skip(header->text.size());
        }
        return std::make_shared<csv_batch_plan>(opening_.rules(), std::move(planned), std::move(opening));
    }

private:
    /// At least one record, unless the input has none. Long records make it grow, so that it sees values too.
    std::optional<sample> take_sample(preview& start) {
        const table_options& options = request_.options;
        while (const auto prefix = start.look(lines_ * scale_, sampled_bytes * scale_)) {
            sample records{*prefix, opening_.rules(), {options.decimal, options.thousands, options.null_words}};
            if (records.failure() || prefix->whole) return records;
            if (records.size() != 0) {
                const bool is_cramped = records.size() < std::min(lines_, fewest_sampled_records) &&
                                        prefix->text.size() == sampled_bytes * scale_;
                if (!is_cramped || scale_ >= 64) return records;
                scale_ *= 2;
                continue;
            }
            // Blank rows are dropped as they are seen.
            start.skip(records.covered_bytes());
            if (records.covered_bytes() == 0 || lines_ * scale_ < sampled_lines) scale_ *= 2;
        }
        return std::nullopt;
    }

    plan_request request_;
    opening_reader opening_;
    std::optional<std::uint64_t> first_offset_;
    std::size_t lines_;
    std::size_t scale_ = 1;
};

} // namespace

std::unique_ptr<planner<batch_plan>> make_batch_planner(const plan_request& request) {
    return std::make_unique<csv_batch_planner>(request);
}

} // namespace millrace::detail
