#include "formats/csv/csv_format.hpp"

#include "formats/csv/convert/batch_planner.hpp"
#include "formats/csv/scan/raw_records.hpp"
#include "formats/csv/scan/splitter.hpp"

namespace millrace::detail {
namespace {

class raw_text_plan final : public csv_plan<record_plan> {
public:
    using csv_plan::csv_plan;

    [[nodiscard]] listing list(text_block& records) const override {
        csv_block& own = verified(records);
        const auto raw = std::make_shared<raw_records>(own.records, own.rules);
        own.failure = own.records.failure;
        return {raw, raw->layout, raw->owned.held_bytes()};
    }
};

class record_starts_plan final : public csv_plan<boundary_plan> {
public:
    using csv_plan::csv_plan;

    [[nodiscard]] boundaries locate(text_block& records) const override {
        block& own = verified(records).records;
        const auto start_of = [&own](std::size_t index) {
            return own.locate(own.field_begin(own.records()[index].first));
        };
        return {own.records().size(), start_of, own.end()};
    }
};

/// Makes the plans that need only the grammar.
template <std::derived_from<text_plan> Interface, std::derived_from<Interface> Plan>
class grammar_planner final : public planner<Interface> {
public:
    explicit grammar_planner(opening_reader opening) noexcept : opening_{std::move(opening)} {}

    std::shared_ptr<const Interface> advance(preview& start) override {
        return opening_.advance(start) ? std::make_shared<Plan>(opening_.rules) : nullptr;
    }

private:
    opening_reader opening_;
};

class delimited_text final : public table_format {
public:
    [[nodiscard]] std::string_view name() const noexcept override { return "CSV"; }

    [[nodiscard]] std::unique_ptr<planner<batch_plan>> plan_batches(const plan_request& request) const override {
        return make_batch_planner(request);
    }
    [[nodiscard]] std::unique_ptr<planner<boundary_plan>> plan_boundaries(const plan_request& request) const override {
        return std::make_unique<grammar_planner<boundary_plan, record_starts_plan>>(opening_reader{request});
    }
};

} // namespace

const table_format& csv_format() noexcept {
    static constexpr delimited_text format;
    return format;
}

std::shared_ptr<const boundary_plan> plan_record_starts(text_rules rules) {
    return std::make_shared<record_starts_plan>(std::move(rules));
}

std::unique_ptr<planner<record_plan>> plan_raw_text(const read_options& options, const reporter& report,
                                                    text_kind kind) {
    return std::make_unique<grammar_planner<record_plan, raw_text_plan>>(opening_reader{options, report, kind});
}

} // namespace millrace::detail
