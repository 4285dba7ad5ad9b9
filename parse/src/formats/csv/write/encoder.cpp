#include "formats/csv/write/encoder.hpp"

#include "formats/csv/write/encoding_rules.hpp"
#include "formats/encoder_cells.hpp"

#include <millrace/parse/text/strip.hpp>

namespace millrace::detail {
namespace {

row_pattern delimited_pattern(std::size_t columns, const csv_encoding_rules& rules) {
    std::vector<std::string> parts(columns + 1, rules.delimiter);
    parts.front().clear();
    if (columns != 0) parts.back() = rules.line_end;
    return row_pattern{parts};
}

/// Readers skip a row of bare separators, so a row of nulls gets "" in one cell. That cell reads back as null unless
/// the column is text. Returns whether there was such a row.
bool mark_rows_of_nulls(const batch& rows, const column_tile& tile, printed_text& text) {
    bool has_marked = false;
    for (std::size_t row = 0; row < tile.cells.size(); ++row) {
        std::size_t nulls = 0;
        while (nulls < rows.column_count() && rows.column(nulls).is_null(tile.first + row)) ++nulls;
        if (nulls != rows.column_count()) continue;
        tile.cells[row] = text.append("\"\"");
        has_marked = true;
    }
    return has_marked;
}

bool has_nulls_in_every_column(const batch& rows) {
    for (std::size_t index = 0; index < rows.column_count(); ++index) {
        if (rows.column(index).null_count() == 0) return false;
    }
    return true;
}

class csv_encoder final : public encoder {
public:
    explicit csv_encoder(const encoder_request& asked)
        : columns_{asked.columns}, report_{asked.report}, rules_{asked},
          pattern_{delimited_pattern(columns_.size(), rules_)} {
        json_.reserve(columns_.size());
        for (const field& each : columns_) json_.emplace_back(each);
    }

    void begin(encoded_text& out, bool file_is_empty) const override {
        if (rules_.for_spreadsheet && file_is_empty) out.text.append("\xEF\xBB\xBF");
        if (!rules_.header) return;
        printed_text text;
        std::vector<printed_cell> cells;
        for (const field& each : columns_) {
            std::string_view formula;
            char* const room = text.room(field_quoting::most_bytes(each.name.size()));
            cells.push_back(text.close_cell(rules_.names.print(each.name, room, formula)));
            note_formula(formula, each, out);
        }
        pattern_.join(cells.data(), 1, text, out.text);
    }

    void encode(const row_range& range, encoded_text& out) const override {
        const bool may_have_empty_rows = rules_.null_word.empty() && has_nulls_in_every_column(range.rows);
        const auto typed =
            std::ranges::find_if(columns_, [](const field& each) { return !holds_strings(each.type.id); });
        const auto marked = static_cast<std::size_t>(typed != columns_.end() ? typed - columns_.begin() : 0);
        print_rows(range, pattern_, out.text, [&](std::size_t index, const column_tile& tile, printed_text& text) {
            print(index, tile, text, out);
            tile.spell_nulls(rules_.null_word, text);
            if (!may_have_empty_rows || index != marked || !mark_rows_of_nulls(range.rows, tile, text)) return;
            if (std::string& notice = out.notice(caveat::empty_row); notice.empty() && typed == columns_.end()) {
                notice =
                    concat(report_.input_name, ": a row is all null and every column is text, so its first cell is ",
                           "written as \"\" and will be read back as an empty string; to keep it null, write it with ",
                           report_.option("null_word"));
            }
        });
    }

    [[nodiscard]] std::string_view line_end() const noexcept override { return rules_.line_end; }

    [[nodiscard]] read_options first_record_options() const override {
        read_options options;
        options.format = format::csv;
        options.delimiter = rules_.delimiter;
        return options;
    }

    [[nodiscard]] std::string objection_to(std::span<const std::string> first_record) const override {
        if (first_record.size() != columns_.size()) {
            return concat(rules_.header ? "its header" : "its first row", " has ",
                          count_of(first_record.size(), "field"), " parted by ", in_quotes(rules_.delimiter),
                          ", and the new rows have ", columns_.size(),
                          first_record.size() == 1 ? delimiter_advice(first_record.front()) : "");
        }
        for (std::size_t index = 0; rules_.header && index < columns_.size(); ++index) {
            const std::string& name = columns_[index].name;
            if (strip(first_record[index]) == strip(name) || first_record[index] == '\'' + name) continue;
            return concat("its header has ", in_quotes(first_record[index]), " as column ", index + 1,
                          ", where the new rows have ", in_quotes(name));
        }
        return {};
    }

private:
    // A point among decimal commas would be read as a mark of thousands.
    [[nodiscard]] std::string delimiter_advice(std::string_view first_line) const {
        std::string advice = concat("; if it has another delimiter, name that with ", report_.option("delimiter"));
        if (rules_.decimal == ',' || first_line.find_first_of(";\t|") == std::string_view::npos) return advice;
        return concat(advice, ", and if its numbers have a decimal comma, ", report_.set("decimal", "','"));
    }

    void print(std::size_t index, const column_tile& tile, printed_text& text, encoded_text& out) const {
        const type_id type = tile.type().id;
        if (holds_strings(type)) {
            std::string_view formula;
            tile.print_strings([&](string_run strings, std::span<printed_cell> cells) {
                rules_.texts.print(strings, cells, text, formula);
            });
            note_formula(formula, *tile.values.described, out);
        } else if (type == type_id::json || is_nested(type)) {
            json_[index].print(tile, text);
            quote_as_needed(tile.cells, text);
        } else {
            tile.print_plain(text);
            const bool has_point = type == type_id::float32 || type == type_id::float64 || type == type_id::decimal;
            if (has_point && rules_.decimal != '.') replace_points(tile.cells, text);
            if (!rules_.null_word.empty()) note_null_words(tile, text, out);
            if (rules_.values_may_need_quotes) quote_as_needed(tile.cells, text);
        }
    }

    void replace_points(std::span<const printed_cell> cells, const printed_text& text) const {
        for (const printed_cell& cell : cells)
            std::ranges::replace(std::span{text.data() + cell.at, cell.size}, '.', rules_.decimal);
    }

    void quote_as_needed(std::span<printed_cell> cells, printed_text& text) const {
        std::string_view no_formula;
        for (printed_cell& cell : cells) {
            char* const room = text.room(field_quoting::most_bytes(cell.size));
            cell = text.close_cell(rules_.values.print(text.view(cell), room, no_formula));
        }
    }

    void note_formula(std::string_view formula, const field& described, encoded_text& out) const {
        std::string& notice = out.notice(caveat::formula);
        if (formula.empty() || !notice.empty()) return;
        notice = concat(report_.input_name, ": column ", in_quotes(described.name), " has text that a spreadsheet ",
                        "would run, such as ", in_quotes(formula), "; if the file is for one, ",
                        report_.enable("for_spreadsheet"));
    }

    // Notes a value that prints as the null word. Quoting would not help, since quotes around a number do not make it
    // text.
    void note_null_words(const column_tile& tile, const printed_text& text, encoded_text& out) const {
        std::string& notice = out.notice(caveat::value_is_null_word);
        for (std::size_t row = 0; row < tile.cells.size() && notice.empty(); ++row) {
            if (text.view(tile.cells[row]) != rules_.null_word || !bit_at(tile.values.validity, tile.first + row))
                continue;
            notice = concat(report_.input_name, ": column ", in_quotes(tile.values.described->name), " has the value ",
                            rules_.null_word, ", which will be read back as null; choose another ",
                            report_.option("null_word"));
        }
    }

    schema columns_;
    reporter report_;
    csv_encoding_rules rules_;
    row_pattern pattern_;
    std::vector<json_printer> json_;
};

} // namespace

std::unique_ptr<encoder> make_csv_encoder(const encoder_request& asked) { return std::make_unique<csv_encoder>(asked); }

} // namespace millrace::detail
