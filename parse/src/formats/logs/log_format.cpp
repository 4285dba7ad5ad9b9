#include "formats/logs/log_format.hpp"

#include "formats/csv/convert/converter.hpp"
#include "formats/csv/csv_format.hpp"
#include "formats/csv/layout/sampler.hpp"
#include "formats/csv/scan/splitter.hpp"
#include "formats/logs/log_rows.hpp"
#include "formats/logs/log_sample.hpp"

namespace millrace::detail {
namespace {

/// Skips what stands above the first line of a log.
class log_opening {
public:
    /// Throws usage_error for an option that means nothing in a log.
    explicit log_opening(const plan_request& request)
        : rules{rules_for(request.options, request.report)}, lines{rules, {}},
          skipped_lines_{request.options.skip_rows.value_or(0)},
          records_to_skip_{request.options.skip_after_header +
                           (request.options.header.has_value() && request.options.header ? 1 : 0)} {
        skips_nothing = skipped_lines_ == 0 && records_to_skip_ == 0;
        const table_options& options = request.options;
        const auto refuse = [&](bool is_given, std::string_view name) {
            if (!is_given) return;
            throw usage_error{concat(request.report.option(name), " cannot be used with ",
                                     options.pattern.empty() ? "logfmt" : request.report.option("pattern"))};
        };
        refuse(options.delimiter.has_value(), "delimiter");
        refuse(options.dialect != dialect::standard, "dialect");
        refuse(options.escape.has_value(), "escape");
        refuse(options.quote != '"', "quote");
        refuse(!options.rows_at.empty(), "rows_at");
        refuse(!options.pattern.empty() && options.format != format::automatic, "format");
        rules.grammar = {.comment = rules.grammar.comment, .keeps_empty_lines = options.keep_empty_rows};
        rules.doubts_long_quotes = false;
    }
    log_opening(const log_opening&) = delete;
    log_opening& operator=(const log_opening&) = delete;

    /// Returns false if the preview has too little text so far.
    bool advance(preview& start) {
        return start.skip_lines(skipped_lines_) && lines.skip_records(start, records_to_skip_);
    }

    text_rules rules;
    sampler lines;
    bool skips_nothing = false;

private:
    std::uint64_t skipped_lines_;
    std::uint64_t records_to_skip_;
};

class log_batch_plan final : public csv_plan<batch_plan> {
public:
    log_batch_plan(text_rules rules, log_table table, std::size_t usual_line_bytes, bool suits_any_input) noexcept
        : csv_plan{std::move(rules)}, table_{std::move(table)}, sampled_{table_.plan.evidence_of_columns},
          usual_line_bytes_{usual_line_bytes}, suits_any_input_{suits_any_input} {}

    [[nodiscard]] memory_needs needs() const noexcept override {
        const table_plan& plan = table_.plan;
        std::size_t row_bytes = sizeof(record_span) + 2 * sizeof(std::uint32_t) * (plan.width + 1);
        for (const column_plan& column : plan.columns)
            row_bytes += std::max(value_bytes(column.type.id), sizeof(std::int32_t));
        // The lines are copied for their cells, decoded, and copied into columns, where a list may grow eightfold.
        constexpr std::size_t copies = 12;
        // Absent cells take room too. Later lines may be much shorter than the sample's.
        const std::size_t short_line_bytes =
            table_.keeps_empty_rows ? 1 : std::max<std::size_t>(usual_line_bytes_ / 4, 2);
        return {text_growth() + copies + row_bytes / short_line_bytes +
                    (plan.policy == on_error::fail ? 0 : reject_growth(rules().report)),
                row_bytes};
    }

    [[nodiscard]] const std::shared_ptr<const schema>& described() const noexcept override {
        return table_.plan.described;
    }
    [[nodiscard]] const table_shape& sampled() const noexcept override { return *sampled_; }

    [[nodiscard]] std::shared_ptr<const batch_plan> retyped(std::shared_ptr<const table_shape> columns,
                                                            typing_mode mode) const override {
        auto made = std::make_shared<log_batch_plan>(*this);
        set_log_rules(made->table_, std::move(columns), mode);
        return made;
    }

    [[nodiscard]] std::size_t opening_bytes() const noexcept override { return 0; }
    [[nodiscard]] std::optional<std::size_t> data_offset_in(std::string_view /*start*/) const noexcept override {
        return suits_any_input_ ? std::optional<std::size_t>{0} : std::nullopt;
    }

    [[nodiscard]] decoded_block decode(text_block& records, column_arena& arena) const override {
        csv_block& own = verified(records);
        if (own.records.text.size() == 0) return {};
        decoded_block decoded = convert_rows(std::make_shared<log_rows>(own.records, table_, own.rules), arena);
        own.failure = own.records.failure;
        return decoded;
    }

private:
    log_table table_;
    std::shared_ptr<const table_shape> sampled_;
    std::size_t usual_line_bytes_;
    bool suits_any_input_;
};

class log_batch_planner final : public planner<batch_plan> {
public:
    explicit log_batch_planner(const plan_request& request) : request_{request}, opening_{request} {
        if (!request.options.pattern.empty())
            pattern_ = std::make_shared<line_pattern>(request.options.pattern, request.report);
        (void)syntax_of(request.options); // Bad options are refused before anything is read.
    }

    std::shared_ptr<const batch_plan> advance(preview& start) override {
        const table_options& options = request_.options;
        std::optional<sample> first = opening_.advance(start)
                                          ? opening_.lines.take(start, sampled_lines(), !options.keep_empty_rows)
                                          : std::nullopt;
        if (!first) return nullptr;
        sampled_log found = sample_log(first->records(), first->is_whole_input(), pattern_, opening_.rules, request_);
        notices = std::move(found.notices);
        column_notices = std::move(found.column_notices);
        blank_rows = opening_.lines.blank_rows();
        const std::size_t usual_line_bytes = first->covered_bytes() / std::max<std::size_t>(first->size(), 1);
        // An input without a good line says nothing about the other inputs, so they should be sampled themselves.
        const bool suits_any_input = opening_.skips_nothing && found.has_rows;
        auto plan =
            std::make_shared<log_batch_plan>(opening_.rules, std::move(found.table), usual_line_bytes, suits_any_input);
        input_layout layout{options};
        if (!pattern_) layout.set("format", "logfmt");
        plan->set_layout(std::move(layout));
        return plan;
    }

private:
    /// A slow stream is asked for only one line if every type is known.
    [[nodiscard]] std::size_t sampled_lines() const {
        if (!request_.live) return sample_lines;
        table_options options = request_.options;
        if (pattern_) pattern_->add_known_types(options);
        const std::vector<std::string>& wanted =
            options.columns.empty() && pattern_ ? pattern_->names() : options.columns;
        const auto is_given = [&](const std::string& name) { return options.schema.find(name).has_value(); };
        if (!wanted.empty() && std::ranges::all_of(wanted, is_given)) return 1;
        return std::clamp<std::uint64_t>(options.max_rows, 1, sample_lines);
    }

    plan_request request_;
    log_opening opening_;
    std::shared_ptr<const line_pattern> pattern_;
};

class log_boundary_planner final : public planner<boundary_plan> {
public:
    explicit log_boundary_planner(const plan_request& request) : opening_{request} {}

    std::shared_ptr<const boundary_plan> advance(preview& start) override {
        return opening_.advance(start) ? plan_record_starts(opening_.rules) : nullptr;
    }

private:
    log_opening opening_;
};

class log_text_format final : public table_format {
public:
    explicit constexpr log_text_format(std::string_view name) noexcept : name_{name} {}

    [[nodiscard]] std::string_view name() const noexcept override { return name_; }

    [[nodiscard]] std::unique_ptr<planner<batch_plan>> plan_batches(const plan_request& request) const override {
        return std::make_unique<log_batch_planner>(request);
    }
    [[nodiscard]] std::unique_ptr<planner<boundary_plan>> plan_boundaries(const plan_request& request) const override {
        return std::make_unique<log_boundary_planner>(request);
    }

private:
    std::string_view name_;
};

} // namespace

const table_format& logfmt_format() noexcept {
    static constexpr log_text_format format{"logfmt"};
    return format;
}

const table_format& pattern_format() noexcept {
    static constexpr log_text_format format{"pattern"};
    return format;
}

} // namespace millrace::detail
