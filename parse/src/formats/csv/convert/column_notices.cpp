#include "formats/csv/convert/infer.hpp"
#include "text/affixes.hpp"
#include "text/ascii.hpp"
#include "values/hints.hpp"
#include "values/numbers.hpp"
#include "values/readings.hpp"

#include <millrace/parse/text/parse_as.hpp>

#include <set>

namespace millrace::detail {
namespace {

bool has_digit(std::string_view text) noexcept { return std::ranges::any_of(text, is_digit); }

/// "1.234" in a file with decimal commas may well be a thousand and more.
bool may_be_grouped(std::string_view text) noexcept {
    if (!take(text, '-')) take(text, '+');
    const std::string_view whole = take_digits(text);
    return whole.size() <= 3 && (text.empty() || (!whole.starts_with('0') && take(text, '.') &&
                                                  take_digits(text).size() == 3 && text.empty()));
}

class column_notice {
public:
    column_notice(sample_rows from, const column_plan& column, std::string_view name)
        : from_{from}, column_{column}, syntax_{from.records.syntax()}, report_{from.records.report()},
          hints_{syntax_, report_, name} {}

    std::string find() {
        if (column_.marks || column_.format_is_proven) return about_proof();
        if (!column_.inferred && column_.type.id == type_id::timestamp) return column_.type.utc ? "" : about_offsets();
        if (!column_.inferred) return value_bytes(column_.type.id) != 0 ? about_doubtful_point() : "";
        if (column_.type.id == type_id::float64) return about_doubtful_point();
        if (column_.type.id != type_id::string) return {};

        const sampled_values first{from_, column_};
        if (std::ranges::none_of(first.texts, has_digit)) return about_odd_cell(first);
        std::string notice = about_spelling(first, false);
        if (notice.empty()) notice = about_odd_cell(first);
        const bool may_have_words =
            first.texts.size() == sampled_values::a_few || !std::ranges::all_of(first.texts, has_digit);
        return notice.empty() && may_have_words ? about_spelling(first, true) : notice;
    }

private:
    std::string at(std::size_t row, std::string_view what) const {
        place where = from_.records.start_of(row);
        where.field = column_.field + 1;
        return report_.at(where, what, hints_.name);
    }

    /// The row of the first value that `rule` does not read.
    std::optional<std::size_t> first_misfit(const value_rule& rule) const {
        for (const std::size_t row : from_.rows) {
            const cell_text cell = from_.value(row, column_);
            if (!cell.null && !fits(cell.text, rule, syntax_)) return row;
        }
        return std::nullopt;
    }

    std::string shown(std::size_t row) const { return in_quotes(from_.value(row, column_).text); }

    std::string about_proof() const {
        if (from_.rows.empty()) return {};
        // The proof may lie beyond the sample, or in another file.
        const std::optional<std::size_t> row = first_misfit({column_.type});
        const std::string way_back = column_.inferred ? "; to keep it as text, " + report_.set("infer", "plain") : "";
        return at(row.value_or(from_.rows.front()),
                  concat("read the column ", proven_spelling(column_), row ? ", as in " + shown(*row) : "",
                         ", since its values have no other reading", way_back));
    }

    std::string about_offsets() const {
        value_rule local = column_;
        local.inferred = true;
        const sampled_values first{from_, column_};
        for (std::size_t index = 0; index < first.texts.size(); ++index) {
            if (fits(first.texts[index], local, syntax_) || !fits(first.texts[index], column_, syntax_)) continue;
            local.type.utc = true;
            return at(first.rows[index], concat("times with an offset, such as ", shown(first.rows[index]),
                                                ", were shifted to UTC beside times without; if those are in UTC too, ",
                                                hints_.to_change_type(local.type)));
        }
        return {};
    }

    /// Whether the delimiter suggests so, or a cell near the start has one.
    bool uses_decimal_commas() const {
        if (from_.records.grammar().delimiter == ';') return true;
        for (const std::size_t row : from_.rows.first(std::min<std::size_t>(from_.rows.size(), 16))) {
            for (std::size_t field = 0; field < std::min<std::size_t>(from_.records.width(row), 64); ++field) {
                const std::string_view text = from_.records.cell(row, field).text;
                if (text.find(',') == std::string_view::npos) continue;
                const std::vector<value_rule> readings = readings_of_all(std::array{std::string{text}}, syntax_);
                if (readings.size() == 1 && readings[0].marks && readings[0].marks->decimal == ',') return true;
            }
        }
        return false;
    }

    /// The first row with a point, if each of the first values may as well have it between thousands.
    std::optional<std::size_t> first_doubtful_point() const {
        std::optional<std::size_t> found;
        std::size_t values = 0;
        for (const std::size_t row : from_.rows) {
            const cell_text cell = from_.value(row, column_);
            if (cell.null || !has_digit(cell.text)) continue;
            std::string plain;
            if (!respell(without_blanks(cell.text), column_, syntax_, plain) || !may_be_grouped(plain))
                return std::nullopt;
            if (!found && plain.find('.') != std::string::npos && fits(cell.text, column_, syntax_)) found = row;
            if (++values == sampled_values::a_few) break;
        }
        return found;
    }

    std::string about_doubtful_point() const {
        if (syntax_.decimal != '.' || !syntax_.thousands.empty() || from_.records.has_no_comma_in_cells()) return {};
        const std::optional<std::size_t> row = first_doubtful_point();
        if (!row || !uses_decimal_commas()) return {};
        return at(*row, concat(shown(*row), " was read with a decimal point; if the point separates thousands, ",
                               report_.set("decimal", "','"), " and ", report_.set("thousands", "'.'")));
    }

    /// The hint for some values. Words among them, such as "n/a", may be left for a later notice.
    std::string hint_for(std::vector<std::string> texts, bool ignores_words) const {
        const std::size_t count = texts.size();
        if (ignores_words && 2 * std::erase_if(texts, std::not_fn(has_digit)) >= count) return {};
        return hints_.to_read(texts, column_);
    }

    /// For a column that is all in one spelling. Most text is ruled out by its first values.
    std::string about_spelling(const sampled_values& first, bool ignores_words) const {
        const value_rule number{type_id::float64, true};
        const auto is_number = [&](const std::string& text) { return fits(text, number, syntax_); };
        if (!std::ranges::all_of(first.texts, is_number) && hint_for(first.texts, ignores_words).empty()) return {};
        const sampled_values all{from_, column_, from_.rows.size()};
        const std::string hint = hint_for(all.texts, ignores_words);
        if (hint.empty()) return {};
        const auto example =
            std::ranges::find_if(all.texts, [&](const auto& text) { return has_digit(text) && !is_number(text); });
        const std::size_t row = all.rows[example != all.texts.end() ? example - all.texts.begin() : 0];
        return at(row, concat("the column stays text, as in ", shown(row), "; ", hint));
    }

    /// Whether `rule` reads half the values while the rest are a few words, or else nearly all of them.
    bool reads_most(const value_rule& rule, const std::vector<std::string>& texts) const {
        std::size_t misfits = 0;
        std::set<std::string_view> odd_spellings;
        for (const std::string& text : texts) {
            if (fits(text, rule, syntax_)) continue;
            if (++misfits * 2 > texts.size()) return false;
            if (odd_spellings.size() <= 3) odd_spellings.insert(text);
        }
        return odd_spellings.size() <= 3 || misfits * 10 <= texts.size();
    }

    std::vector<value_rule> likely_rules(const std::vector<std::string>& texts) const {
        const std::string& format = column_.time_format.empty() ? syntax_.date_format : column_.time_format;
        data_type utc{type_id::timestamp};
        utc.utc = true;
        std::vector<value_rule> rules{{type_id::float64, true}, {type_id::boolean, true}};
        for (const data_type type : {data_type{type_id::timestamp}, utc}) {
            rules.push_back({type, true, column_.time_format});
            if (format != column_.time_format) rules.push_back({type, true, format});
        }
        const auto example = std::ranges::find_if(texts, has_digit);
        if (example == texts.end() || !syntax_.proves || !column_.time_format.empty()) return rules;
        std::vector<value_rule> spelled = readings_of(*example, syntax_);
        for (value_rule& reading : spelled) {
            for (const std::string& text : texts) {
                if (value_rule wider = widen_for(text, reading, syntax_); wider.type.id != type_id::string)
                    reading = std::move(wider);
            }
        }
        // The reading that leaves the fewest cells is the one to blame them by.
        const auto misfits = [&](const value_rule& rule) {
            return std::ranges::count_if(texts, [&](const std::string& text) { return !fits(text, rule, syntax_); });
        };
        if (spelled.empty()) return rules;
        const value_rule& best = *std::ranges::min_element(spelled, {}, misfits);
        const bool beats_plain = misfits(best) < misfits(*std::ranges::min_element(rules, {}, misfits));
        rules.insert(beats_plain ? rules.begin() : rules.end(), best);
        return rules;
    }

    /// For a column that is typed but for a few cells: the first of those, and the remedy.
    std::string about_odd_cell(const sampled_values& first) const {
        if (first.texts.empty()) return {};
        for (const value_rule& rule : likely_rules(first.texts)) {
            const std::optional<std::size_t> row = reads_most(rule, first.texts) ? first_misfit(rule) : std::nullopt;
            if (!row) continue;
            const std::string odd{from_.value(*row, column_).text};
            return at(*row, concat("the column stays text because of ", in_quotes(odd), "; ", remedy(odd, rule)));
        }
        return {};
    }

    std::string remedy(const std::string& odd, const value_rule& rule) const {
        if (rule.type.id == type_id::float64 && fits(odd, {rule.type, false, {}, false, rule.marks}, syntax_)) {
            return "a number would lose its plus, its leading zeros or its last digits; to convert it anyway, " +
                   hints_.to_give(rule);
        }
        const std::string spelling = proven_spelling(rule);
        std::string drop = concat(spelling.empty() ? "" : concat("to read only the values ", spelling, ", "),
                                  hints_.to_give(rule), " and ", report_.set("on_error", "null"));
        // A long text is a remark, and a value in another spelling is no word for null either.
        if (odd.size() > 60 || !readings_of(odd, syntax_).empty() || printable(odd) != odd) return drop;
        return concat("if that means no value, ", report_.set("null_words", reporter::literal(odd)), "; otherwise, ",
                      drop);
    }

    sample_rows from_;
    const column_plan& column_;
    const value_syntax& syntax_;
    const reporter& report_;
    column_hints hints_;
};

} // namespace

std::string notice_for(sample_rows from, const column_plan& column, std::string_view name) {
    return column_notice{from, column, name}.find();
}

} // namespace millrace::detail
