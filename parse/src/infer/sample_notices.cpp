#include "infer/sample_notices.hpp"

#include "infer/observe.hpp"
#include "infer/policy.hpp"
#include "infer/shape_policy.hpp"
#include "text/ascii.hpp"

#include <set>

namespace millrace::detail {
namespace {

bool has_digit(std::string_view text) noexcept { return std::ranges::any_of(text, is_digit); }

/// A text column gets a notice only if this many of its first values suggest one.
constexpr std::size_t a_few = 200;
/// No number or date is longer, so the rest of a text is not looked at.
constexpr std::size_t longest_value = 100;

/// Calls `visit(row, text)` for the values of a column in order, until it returns false.
template <std::predicate<std::size_t, std::string_view> Visit>
void visit_values(column_cells& cells, const value_syntax& syntax, Visit visit) {
    for (std::size_t row = 0; row < cells.size(); ++row) {
        const std::optional<std::string_view> text = cells.value(row);
        if (text && !syntax.means_no_value(*text, false) && !visit(row, *text)) return;
    }
}

/// Whether most of the first values are words that no type but string reads, as in most text columns.
bool is_mostly_words(column_cells& cells, const value_syntax& syntax) {
    const std::size_t half = std::min(a_few, cells.size()) / 2;
    std::size_t values = 0;
    std::size_t words = 0;
    visit_values(cells, syntax, [&](std::size_t /*row*/, std::string_view text) {
        constexpr std::size_t longest_word_of_a_type = std::string_view{"infinity"}.size();
        const char first = text.empty() ? ' ' : to_lower(text.front());
        const bool may_be_bool_or_float =
            text.size() <= longest_word_of_a_type && (first == 't' || first == 'f' || first == 'i' || first == 'n');
        if (is_letter(first) && !may_be_bool_or_float && !has_digit(text.substr(0, longest_value))) ++words;
        return words <= half && ++values < a_few;
    });
    return words > half;
}

/// The first values of a column.
struct sampled_values {
    sampled_values(column_cells& cells, const value_syntax& syntax, std::size_t most = a_few) {
        visit_values(cells, syntax, [&](std::size_t row, std::string_view text) {
            texts.emplace_back(text.substr(0, longest_value));
            rows.push_back(row);
            return texts.size() < most;
        });
    }

    std::vector<std::string> texts;
    std::vector<std::size_t> rows;
};

class notice_finder {
public:
    notice_finder(column_cells& cells, const column_shape& column, const column_hints& hints)
        : cells_{cells}, column_{column}, hints_{hints}, syntax_{hints.syntax}, report_{hints.report},
          terms_{syntax_, column.given, column.given_format, hints.between_semicolons, column.point_is_shown} {}

    std::optional<sample_notice> find() {
        if (has_proven_format(column_.rule)) return about_proof();
        if (column_.given && is_number(column_.given->id) && is_undecided(column_.seen, terms_)) return about_point();
        if (!column_.rule.inferred || column_.rule.type.id != type_id::string) return std::nullopt;
        if (is_mostly_words(cells_, syntax_)) return std::nullopt;

        const sampled_values first{cells_, syntax_};
        std::optional<sample_notice> notice = about_format(first, false);
        if (!notice) notice = about_odd_cell(first);
        const bool may_have_words = first.texts.size() == a_few || !std::ranges::all_of(first.texts, has_digit);
        return !notice && may_have_words ? about_format(first, true) : notice;
    }

    bool depends_on_later_rows() {
        // Where the values of a given type contradict each other, the majority of the sample decides their format.
        if (column_.given) return !is_final(column_.seen, terms_);
        if (!column_.rule.inferred || column_.rule.type.id != type_id::string) return false;
        if (cells_.size() >= a_few && is_mostly_words(cells_, syntax_)) return false;
        const sampled_values first{cells_, syntax_};
        return first.texts.size() < a_few || suggests_format(first, false) || suggests_format(first, true);
    }

private:
    [[nodiscard]] bool is_plain(const std::string& text) const { return fits(text, {type_id::float64, true}, syntax_); }

    /// Whether the first values are reason enough to look for a format that reads all of them.
    [[nodiscard]] bool suggests_format(const sampled_values& first, bool ignores_words) const {
        if (std::ranges::none_of(first.texts, has_digit)) return false;
        return std::ranges::all_of(first.texts, [&](const std::string& text) { return is_plain(text); }) ||
               !hint_for(first.texts, ignores_words).empty();
    }

    /// Returns the row of the first value that does not fit `rule`.
    std::optional<std::size_t> first_misfit(const value_rule& rule) const {
        for (std::size_t row = 0; row < cells_.size(); ++row) {
            const std::optional<std::string_view> text = cells_.value(row);
            if (text && !fits(*text, rule, syntax_) && !syntax_.means_no_value(*text, !rule.inferred)) return row;
        }
        return std::nullopt;
    }

    std::string shown(std::size_t row) const { return in_quotes(cells_.value(row).value_or("")); }

    sample_notice about_proof() const {
        const std::size_t row = first_misfit({column_.rule.type}).value_or(0);
        return {row, hints_.about_format(column_.rule, cells_.value(row).value_or(""))};
    }

    std::optional<sample_notice> about_point() const {
        for (std::size_t row = 0; row < cells_.size(); ++row) {
            const std::string_view text = cells_.value(row).value_or("");
            if (text.find('.') == std::string_view::npos || !fits(text, column_.rule, syntax_)) continue;
            return sample_notice{row, concat(shown(row),
                                             " was read with a decimal point; if the point separates thousands, ",
                                             report_.set("decimal", "','"), " and ", report_.set("thousands", "'.'"))};
        }
        return std::nullopt;
    }

    /// The hint for some values. Words among them, such as "unknown", may be left for a later notice.
    std::string hint_for(std::vector<std::string> texts, bool ignores_words) const {
        const std::size_t count = texts.size();
        if (ignores_words && 2 * std::erase_if(texts, std::not_fn(has_digit)) >= count) return {};
        return hints_.to_read(texts, {type_id::string, true, column_.given_format});
    }

    /// Makes the notice for a column whose values all have one format. Most text columns are ruled out by their first
    /// values.
    std::optional<sample_notice> about_format(const sampled_values& first, bool ignores_words) const {
        if (!suggests_format(first, ignores_words)) return std::nullopt;
        const sampled_values all{cells_, syntax_, cells_.size()};
        const std::string hint = hint_for(all.texts, ignores_words);
        if (hint.empty()) return std::nullopt;
        auto example =
            std::ranges::find_if(all.texts, [&](const auto& text) { return has_digit(text) && !is_plain(text); });
        if (example == all.texts.end())
            example = std::ranges::find_if(all.texts,
                                           [](const auto& text) { return text.find_first_of(".eE") != text.npos; });
        const std::size_t row = all.rows[example != all.texts.end() ? example - all.texts.begin() : 0];
        return sample_notice{row, concat("the column stays text, as in ", shown(row), "; ", hint)};
    }

    /// Returns the rule that the column would have without the values that spoil it. The rule must fit half the values
    /// if the misfits are only a few different words, and otherwise nearly all the values.
    std::optional<value_rule> rule_of_most(const std::vector<std::string>& texts) const {
        evidence facts;
        std::size_t misfits = 0;
        std::set<std::string_view> odd_texts;
        for (const std::string& text : texts) {
            evidence more = facts;
            if (!observe(more, text, terms_)) continue;
            if (more.has_candidates() &&
                (resolve(more, terms_).type.id != type_id::string || is_undecided(more, terms_))) {
                facts = more;
                continue;
            }
            if (++misfits * 2 > texts.size()) return std::nullopt;
            if (odd_texts.size() <= 3) odd_texts.insert(text);
        }
        value_rule rule = resolve(facts, terms_);
        if (rule.type.id == type_id::string || (odd_texts.size() > 3 && misfits * 10 > texts.size()))
            return std::nullopt;
        if (rule.type.id == type_id::int64) rule.type = type_id::float64;
        if (rule.type.id == type_id::date) rule.type = type_id::timestamp;
        return rule;
    }

    /// Makes the notice for a column that would be typed but for a few cells. The notice gives the first such cell and
    /// the remedy.
    std::optional<sample_notice> about_odd_cell(const sampled_values& first) const {
        const std::optional<value_rule> rule = rule_of_most(first.texts);
        const std::optional<std::size_t> row = rule ? first_misfit(*rule) : std::nullopt;
        if (!row) return std::nullopt;
        const std::string odd{cells_.value(*row).value_or("")};
        return sample_notice{*row,
                             concat("the column stays text because of ", in_quotes(odd), "; ", remedy(odd, *rule))};
    }

    std::string remedy(const std::string& odd, const value_rule& rule) const {
        if (rule.type.id == type_id::float64 && fits(odd, {rule.type, false, {}, false, rule.marks}, syntax_)) {
            return "a number would lose its plus, its leading zeros or its last digits; to convert it anyway, " +
                   hints_.to_give(rule);
        }
        const std::string format = proven_format(rule);
        std::string drop = concat(format.empty() ? "" : concat("to read only the values ", format, ", "),
                                  hints_.to_give(rule), " and ", report_.set("on_error", "null"));
        // Neither a long text, which is a remark, nor a value in another format is suggested as a null word.
        const bool is_value = has_digit(odd) && evidence_of(odd, {}, {syntax_}).has_candidates();
        if (odd.size() > 60 || is_value || printable(odd) != odd) return drop;
        return concat("if that means no value, ", report_.set("null_words", reporter::literal(odd)), "; otherwise, ",
                      drop);
    }

    column_cells& cells_;
    const column_shape& column_;
    const column_hints& hints_;
    const value_syntax& syntax_;
    const reporter& report_;
    column_terms terms_;
};

} // namespace

std::optional<sample_notice> notice_for(column_cells& cells, const column_shape& column, const column_hints& hints) {
    return notice_finder{cells, column, hints}.find();
}

bool may_need_longer_sample(column_cells& cells, const column_shape& column, const column_hints& hints) {
    return notice_finder{cells, column, hints}.depends_on_later_rows();
}

} // namespace millrace::detail
