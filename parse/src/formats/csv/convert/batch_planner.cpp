#include "formats/csv/convert/batch_planner.hpp"

#include "formats/csv/convert/converter.hpp"
#include "formats/csv/convert/planner.hpp"
#include "formats/csv/layout/opening.hpp"
#include "formats/csv/layout/sampler.hpp"
#include "formats/csv/scan/splitter.hpp"
#include "formats/json_cells.hpp"

namespace millrace::detail {
namespace {

void check_options(const table_options& options) {
    for (const field& given : options.schema) {
        if (given.type.id == type_id::decimal) schema::from_string("x:" + to_string(given.type));
    }
}

class csv_batch_plan final : public csv_plan<batch_plan> {
public:
    csv_batch_plan(text_rules rules, planned_table planned, std::string opening) noexcept
        : csv_plan{std::move(rules)}, table_{std::move(planned.plan)}, shape_{std::move(planned.shape)},
          sampled_{table_.evidence_of_columns}, opening_{std::move(opening)} {}

    [[nodiscard]] memory_needs needs() const noexcept override {
        constexpr std::size_t bookkeeping_bytes = sizeof(record_span) + 2 * sizeof(std::uint32_t);
        std::size_t row_bytes = bookkeeping_bytes;
        for (const column_plan& column : table_.columns)
            row_bytes += std::max(value_bytes(column.type.id), sizeof(std::int32_t));
        // A row has a separator for each field, unless it may be short.
        const std::size_t rows_growth = table_.ragged || shape_.keeps_empty_rows
                                            ? row_bytes + shape_.reach * sizeof(std::uint32_t)
                                            : row_bytes / std::max<std::size_t>(table_.width, 1) + 1;
        // "1," in a list becomes eight bytes, once where they are built and once in the batch.
        const auto holds_json = [](const column_plan& column) { return is_written_as_json(column.type.id); };
        const std::size_t json_growth = std::ranges::any_of(table_.columns, holds_json) ? 8 : 0;
        return {text_growth() + rows_growth + json_growth +
                    (table_.policy == on_error::fail ? 0 : reject_growth(rules().report)),
                row_bytes};
    }

    [[nodiscard]] const std::shared_ptr<const schema>& described() const noexcept override { return table_.described; }
    [[nodiscard]] const table_shape& sampled() const noexcept override { return *sampled_; }

    [[nodiscard]] std::shared_ptr<const batch_plan> retyped(std::shared_ptr<const table_shape> columns,
                                                            typing_mode mode) const override {
        auto made = std::make_shared<csv_batch_plan>(*this);
        set_rules(made->table_, std::move(columns), mode);
        return made;
    }

    [[nodiscard]] std::size_t opening_bytes() const noexcept override { return opening_.size(); }
    [[nodiscard]] std::optional<std::size_t> data_offset_in(std::string_view start) const noexcept override {
        return !opening_.empty() && start == opening_ ? std::optional{opening_.size()} : std::nullopt;
    }

    [[nodiscard]] decoded_block decode(text_block& records, column_arena& arena) const override {
        csv_block& own = verified(records);
        if (own.records.text.size() == 0) return {};
        decoded_block decoded = convert(own.records, table_, shape_, own.rules, arena);
        own.failure = own.records.failure;
        return decoded;
    }

private:
    table_plan table_;
    row_rules shape_;
    std::shared_ptr<const table_shape> sampled_;
    std::string opening_; ///< The header, if it is the first line and fully determines the table's layout.
};

class csv_batch_planner final : public planner<batch_plan> {
public:
    explicit csv_batch_planner(const plan_request& request)
        : request_{request}, options_{request.options}, opening_{request},
          sampler_{opening_.rules, syntax_of(options_)}, rows_to_skip_{options_.skip_after_header} {
        check_options(options_);
    }

    std::shared_ptr<const batch_plan> advance(preview& start) override {
        if (!opening_.advance(start) || !sampler_.skip_records(start, rows_to_skip_)) return nullptr;
        if (!size_) size_ = first_sample_size();
        while (auto records = sampler_.take(start, sampled_lines(), !options_.keep_empty_rows)) {
            if (!opening_.header && records->failure()) std::rethrow_exception(records->failure());
            planned_table planned = plan_table(*records, opening_.header ? &*opening_.header : nullptr, 0, request_);
            has_brief_sample = size_ == sample_size::brief && planned.is_settled;
            if (has_brief_sample || size_ == sample_size::full || records->is_whole_input() ||
                (size_ == sample_size::of_formats && !planned.wants_more_rows))
                return make_plan(std::move(planned), records->is_whole_input());
            size_ = sample_size::full;
            request_.may_sample_briefly = false; // Nobody asks whether a full sample is settled.
        }
        return nullptr;
    }

private:
    enum class sample_size : std::uint8_t { of_formats, brief, full };

    [[nodiscard]] sample_size first_sample_size() const {
        if (opening_.header && options_give_all_types(*opening_.header, options_)) return sample_size::of_formats;
        return request_.may_sample_briefly ? sample_size::brief : sample_size::full;
    }

    /// Even columns of given types need a few rows to show their format. A slow stream is asked for only one row.
    [[nodiscard]] std::size_t sampled_lines() const noexcept {
        if (size_ == sample_size::of_formats) return request_.live ? 1 : 32;
        if (size_ == sample_size::brief) return 512;
        return request_.live ? std::clamp<std::uint64_t>(options_.max_rows, 1, sample_lines) : sample_lines;
    }

    std::shared_ptr<const batch_plan> make_plan(planned_table planned, bool has_seen_all) {
        notices = std::move(planned.notices);
        column_notices = std::move(planned.column_notices);
        blank_rows = opening_.blank_rows + sampler_.blank_rows();
        // On a stream, a row that is held back might wait for ever.
        opening_.rules.table.watches_for_footer = !request_.live || has_seen_all;
        if (!planned.header_says_all) opening_.first_line.clear();
        auto plan =
            std::make_shared<csv_batch_plan>(opening_.rules, std::move(planned), std::move(opening_.first_line));
        plan->set_layout(std::move(opening_.layout));
        return plan;
    }

    plan_request request_;
    const table_options& options_;
    opening_reader opening_;
    sampler sampler_;
    std::uint64_t rows_to_skip_;
    std::optional<sample_size> size_; ///< Of the sample to take next.
};

} // namespace

std::unique_ptr<planner<batch_plan>> make_batch_planner(const plan_request& request) {
    return std::make_unique<csv_batch_planner>(request);
}

} // namespace millrace::detail
