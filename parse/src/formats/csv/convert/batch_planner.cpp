#include "formats/csv/convert/batch_planner.hpp"

#include "formats/csv/convert/converter.hpp"
#include "formats/csv/convert/planner.hpp"
#include "formats/csv/layout/grammar_doubts.hpp"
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
          findings_{std::move(planned.findings)}, opening_{std::move(opening)} {}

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
        decoded_block decoded = convert(own.records, table_, shape_, own.rules, arena);
        own.failure = own.records.failure;
        return decoded;
    }

private:
    table_plan table_;
    row_rules shape_;
    std::vector<column_shape> findings_;
    std::string opening_; ///< The header, if it is the first line and says all about the table's form.
};

class csv_batch_planner final : public planner<batch_plan> {
public:
    explicit csv_batch_planner(const plan_request& request)
        : request_{request}, options_{request.options}, opening_{options_, request.report},
          sampler_{opening_, syntax_of(options_)}, rows_to_skip_{options_.skip_after_header},
          is_settled_{!options_.schema.empty()} {
        check_options(options_);
    }

    std::shared_ptr<const batch_plan> advance(preview& start) override {
        if (!first_offset_) first_offset_ = start.origin().at.offset;
        if (!header_) {
            std::optional<sample> records = opening_.advance(start) ? sample_with_header(start) : std::nullopt;
            if (!records) return nullptr;
            if (records->size() == 0 && records->failure()) std::rethrow_exception(records->failure());
            if (records->size() == 0) return make_plan(*records, 0);
            header_ = read_header(*records, options_);
            if (std::string doubt = doubt_about_grammar(*records, *header_, options_); !doubt.empty())
                header_->notices.push_back(std::move(doubt));
            if (header_->row) skip_header(start);
            if (auto plan = rows_to_skip_ == 0 ? make_plan(*records, header_->first_data_row()) : nullptr) return plan;
        }
        if (!sampler_.skip_records(start, rows_to_skip_)) return nullptr;
        while (auto records = sampler_.take(start, sampled_lines(), 1, !options_.keep_empty_rows)) {
            if (auto plan = make_plan(*records, 0)) return plan;
        }
        return nullptr;
    }

private:
    /// Given types need a few rows to show their spelling. A slow stream is asked for only one.
    [[nodiscard]] std::size_t sampled_lines() const noexcept {
        return !is_settled_ ? sampler::most_lines : request_.live ? 1 : 32;
    }

    /// Only the first rows, if those and the options say all.
    std::optional<sample> sample_with_header(preview& start) {
        const bool drops_blank_rows = !opening_.starts_with_data();
        if (is_settled_) {
            const bool expects_header = options_.header && opening_.rules().grammar.dump == dump_kind::none;
            std::optional<sample> first =
                sampler_.take(start, sampled_lines(), expects_header ? 2 : 1, drops_blank_rows);
            if (!first || first_rows_settle_plan(*first, options_)) return first;
            is_settled_ = false;
        }
        return sampler_.take(start, sampler::most_lines, 1, drops_blank_rows);
    }

    void skip_header(preview& start) {
        // A header without a line end was given one, which the input does not hold.
        const auto line = start.look(unlimited, header_->data_offset - start.origin().at.offset);
        if (line && !line->whole && header_->start.offset == first_offset_) first_line_ = line->text;
        sampler_.skip_to(start, header_->start.offset, header_->data_offset);
    }

    /// Null if the first rows turn out not to be enough.
    std::shared_ptr<const batch_plan> make_plan(sample& records, std::size_t first_row) {
        planned_table planned = plan_table(records, header_ ? &*header_ : nullptr, first_row, request_);
        if (std::exchange(is_settled_, false) && planned.wants_more_rows) return nullptr;
        notices = std::move(planned.notices);
        blank_rows = sampler_.blank_rows();
        const csv_grammar& grammar = opening_.rules().grammar;
        if (grammar.dump == dump_kind::mysql && !grammar.returns_are_text)
            notices.push_back(request_.report.input_name +
                              ": the lines end in CRLF, so that CR was not taken for text");
        if (!planned.header_says_all) first_line_.clear();
        return std::make_shared<csv_batch_plan>(opening_.rules(), std::move(planned), std::move(first_line_));
    }

    plan_request request_;
    const table_options& options_;
    opening_reader opening_;
    sampler sampler_;
    std::optional<std::uint64_t> first_offset_;
    std::optional<table_header> header_;
    std::string first_line_; ///< If that is the header.
    std::uint64_t rows_to_skip_;
    bool is_settled_; ///< As far as is known, the types need no sample.
};

} // namespace

std::unique_ptr<planner<batch_plan>> make_batch_planner(const plan_request& request) {
    return std::make_unique<csv_batch_planner>(request);
}

} // namespace millrace::detail
