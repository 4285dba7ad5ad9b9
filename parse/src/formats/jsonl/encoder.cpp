#include "formats/jsonl/encoder.hpp"

#include "formats/encoder_cells.hpp"

#include <millrace/parse/text/strip.hpp>

#include <unordered_set>

namespace millrace::detail {
namespace {

/// Refuses two fields with the same name, since a reader would keep only one of their values.
void refuse_repeated_keys(std::span<const field> members, const reporter& report) {
    std::unordered_set<std::string_view> names;
    for (const field& each : members) {
        if (!names.insert(each.name).second) {
            throw usage_error{concat(report.input_name, ": two columns are named ", in_quotes(each.name),
                                     ", and a JSON object cannot have both; rename one")};
        }
        refuse_repeated_keys(each.children, report);
    }
}

class jsonl_encoder final : public encoder {
public:
    explicit jsonl_encoder(const encoder_request& asked)
        : report_{asked.report}, line_end_{asked.options.line_end.empty() ? "\n" : asked.options.line_end},
          pattern_{json_printer::object_pattern({asked.columns.begin(), asked.columns.end()}, line_end_)} {
        printers_.reserve(asked.columns.size());
        for (const field& each : asked.columns) printers_.emplace_back(each);
    }

    void begin(encoded_text& /*out*/, bool /*file_is_empty*/) const override {}

    void encode(const row_range& range, encoded_text& out) const override {
        std::string& notice = out.notice(caveat::not_finite);
        print_rows(range, pattern_, out.text, [&](std::size_t index, const column_tile& tile, printed_text& text) {
            if (!printers_[index].print(tile, text) && notice.empty()) notice = not_finite(*tile.values.described);
        });
    }

    [[nodiscard]] std::string_view line_end() const noexcept override { return line_end_; }

    [[nodiscard]] read_options first_record_options() const override {
        read_options options;
        options.format = format::jsonl;
        return options;
    }

    [[nodiscard]] std::string objection_to(std::span<const std::string> first_record) const override {
        if (strip(first_record.front()).starts_with('{') && strip(first_record.back()).ends_with('}')) return {};
        return concat("it is not JSON Lines, since its first line is ", in_quotes(first_record.front()));
    }

private:
    [[nodiscard]] std::string not_finite(const field& described) const {
        return concat(report_.input_name, ": JSON has no NaN or infinity, so column ", in_quotes(described.name),
                      " has them as strings; to read them back as numbers, ",
                      report_.set("schema", reporter::literal(schema{{described}}.to_string())));
    }

    reporter report_;
    std::string line_end_;
    row_pattern pattern_;
    std::vector<json_printer> printers_;
};

} // namespace

std::unique_ptr<encoder> make_jsonl_encoder(const encoder_request& asked) {
    const write_options& options = asked.options;
    const auto refuse = [&](bool given, const std::string& name) {
        if (!given) return;
        throw usage_error{concat(asked.report.option(name), " is for CSV, and ", asked.report.input_name,
                                 " is written as JSON Lines")};
    };
    refuse(options.delimiter.has_value(), "delimiter");
    refuse(options.decimal != '.', "decimal");
    refuse(!options.null_word.empty(), "null_word");
    refuse(options.quote_all, "quote_all");
    refuse(options.for_spreadsheet, "for_spreadsheet");
    refuse_repeated_keys({asked.columns.begin(), asked.columns.end()}, asked.report);
    return std::make_unique<jsonl_encoder>(asked);
}

} // namespace millrace::detail
