#include "formats/csv/layout/grammar_doubts.hpp"

#include "formats/csv/layout/title.hpp"

namespace millrace::detail {
namespace {

constexpr std::size_t rows_for_doubts = 32;

std::vector<std::string_view> words_of(std::string_view line) {
    std::vector<std::string_view> words;
    for (std::size_t begin = 0, end = 0; (begin = line.find_first_not_of(" \t", end)) != std::string_view::npos;) {
        end = line.find_first_of(" \t", begin);
        words.push_back(line.substr(begin, end - begin));
    }
    return words;
}

class grammar_doubter {
public:
    grammar_doubter(sample& records, const table_header& header, const table_options& options)
        : records_{records}, header_{header}, options_{options}, report_{records.report()},
          first_{header.first_data_row()}, end_{std::min(records.size(), first_ + rows_for_doubts)} {}

    std::string find() {
        if (records_.grammar().dump != dump_kind::none) return {};
        if (const auto row = find_sign_of_dump())
            return about(*row, "this looks like a database's dump; to read its backslash sequences, ",
                         report_.set("dialect", "postgres or mysql"));
        const std::size_t top = header_.row.value_or(0);
        if (options_.quote == '"' && has_apostrophes_around_names())
            return about(top, "the apostrophes were read as text; if they are quotes, ", report_.set("quote", "\"'\""));
        if (!options_.delimiter && has_doubled_delimiter()) {
            const std::string twice(2, records_.grammar().delimiter);
            return about(top, "every other column is empty; if the delimiter is doubled, ",
                         report_.set("delimiter", reporter::literal(twice)));
        }
        if (!options_.delimiter && is_aligned_by_blanks())
            return about(top, "the table has one column; if blanks part its fields, ",
                         report_.set("delimiter", "whitespace"));
        if (options_.skip_after_header == 0 && starts_with_units())
            return about(first_, "the first row has words above numbers; if it is no data, ",
                         report_.set("skip_after_header", "1"));
        return {};
    }

private:
    std::string about(std::size_t row, std::string_view what, std::string_view remedy) {
        return report_.at(records_.start_of(row), concat(what, remedy));
    }

    /// \N between tabs, or a sequence of which a mere escape would keep only the letter.
    std::optional<std::size_t> find_sign_of_dump() {
        const bool drops_backslashes = records_.grammar().escape == '\\';
        const bool may_have_nulls =
            (drops_backslashes || records_.grammar().delimiter == '\t') && !records_.syntax().is_null_word("\\N");
        for (std::size_t row = 0; row < records_.size() && (drops_backslashes || may_have_nulls); ++row) {
            const std::string_view text = records_.raw(row);
            for (std::size_t at = text.find('\\'); at < text.size() - 1; at = text.find('\\', at + 2)) {
                const auto is_edge = [&](std::size_t next) {
                    return next >= text.size() || text[next] == records_.grammar().delimiter;
                };
                if (may_have_nulls && text[at + 1] == 'N' && is_edge(at - 1) && is_edge(at + 2)) return row;
                if (drops_backslashes && (text[at + 1] == 'n' || text[at + 1] == 't')) return row;
            }
        }
        return std::nullopt;
    }

    [[nodiscard]] bool has_apostrophes_around_names() const {
        return header_.row && records_.grammar().has_quotes() && header_.raw.starts_with('\'') &&
               std::ranges::all_of(header_.names, [](const std::string& name) {
                   return name.size() > 2 && name.front() == '\'' && name.back() == '\'';
               });
    }

    bool has_doubled_delimiter() {
        const std::size_t top = header_.row.value_or(0);
        if (records_.width(top) < 3 || records_.width(top) % 2 == 0 || records_.grammar().delimiter == '\t' ||
            !header_.row)
            return false;
        for (std::size_t field = 0; field < records_.width(top); ++field) {
            if (records_.written(top, field).empty() != (field % 2 == 1)) return false;
        }
        return first_ == end_ || records_.cell(first_, 1).text.empty();
    }

    /// Every line has as many words as the first, and the last word of each row is a value.
    bool is_aligned_by_blanks() {
        if (header_.names.size() != 1 || end_ < first_ + 2) return false;
        const std::size_t count = words_of(records_.raw(header_.row.value_or(0))).size();
        for (std::size_t row = first_; row < end_ && count > 1; ++row) {
            const std::vector<std::string_view> words = words_of(records_.raw(row));
            const bool is_one_value =
                fits(records_.cell(row, 0).text, {type_id::timestamp, true, {}}, records_.syntax());
            if (words.size() != count || is_one_value || !looks_typed({words.back()}, records_)) return false;
        }
        return count > 1;
    }

    /// Two columns or more have a word of their own above nothing but values, and none starts with a value.
    bool starts_with_units() {
        if (!header_.row || end_ < first_ + 3) return false;
        std::vector<std::string> units;
        for (std::size_t field = 0; field < header_.names.size(); ++field) {
            const cell_text first = records_.cell(first_, field);
            if (looks_typed(first, records_)) return false;
            if (first.null || units.size() == 2 || std::ranges::find(units, first.text) != units.end()) continue;
            std::string unit{first.text};
            std::size_t row = first_ + 1;
            while (row < end_ && looks_typed(records_.cell(row, field), records_)) ++row;
            if (row == end_) units.push_back(std::move(unit));
        }
        return units.size() == 2;
    }

    sample& records_;
    const table_header& header_;
    const table_options& options_;
    const reporter& report_;
    std::size_t first_; ///< These two bound the rows of data that are looked at.
    std::size_t end_;
};

} // namespace

std::string doubt_about_grammar(sample& records, const table_header& header, const table_options& options) {
    return grammar_doubter{records, header, options}.find();
}

} // namespace millrace::detail
