#include "formats/csv/layout/search.hpp"

namespace millrace::detail {
namespace {

constexpr double flawless_column_score = 0.25;

/// Whether a cell holds what looks like another delimiter. A comma before a blank is prose.
bool holds_delimiter(std::string_view text) noexcept {
    const std::size_t comma = text.find(',');
    return text.find_first_of("\t;|") != text.npos || (comma != text.npos && text.substr(comma + 1, 1) != " ");
}

/// The score is the number of rows that fit, weighted by how many columns are cleanly cut and have a type. Any table
/// beats a single column.
double score_of(sample& records, const frame& found) {
    const std::size_t columns = std::min(found.table.columns, records.width(found.top));
    if (found.table.columns < 2) return found.misfits() == 0 ? flawless_column_score : 0;
    const std::size_t first_row = std::min(found.top + (found.has_header ? 1 + found.labels : 0), records.size() - 1);
    std::size_t merits = columns;
    for (std::size_t field = 0; field < columns; ++field) {
        const cell_text top = records.cell(found.top, field);
        if (top.quoted || !holds_delimiter(top.text) || is_value(kind_of_cell(top.text)))
            merits += is_value(records.kind(first_row, field)) ? 2 : 1;
    }
    const std::size_t rows = 4 * found.fitting + found.too_short + (found.has_header ? 2 : 0);
    return static_cast<double>(rows * merits) / static_cast<double>(columns);
}

double score_of(layout_candidate& tried) {
    if (tried.records.size() == 0) return 2 * flawless_column_score; // One long or broken record holds the delimiter.
    const double score = score_of(tried.records, tried.chosen);
    return tried.is_ambiguous ? std::max(score, score_of(tried.records, *tried.rival) / 2) : score;
}

class layout_search {
public:
    layout_search(const text_prefix& text, const layout_query& query)
        : text_{text}, query_{query}, report_{query.rules.report} {}

    layout_result run() {
        text_rules rules = query_.rules;
        const std::string_view delimiters = query_.delimiters;
        if (!text_.whole) rules.footer_records = 0;
        rules.invalid = invalid_text::passes;
        rules.doubts_long_quotes = false;
        std::optional<layout_result> best;
        for (const char mark : delimiters) {
            if (!holds({&mark, 1})) continue;
            rules.grammar.delimiter = mark;
            layout_result tried = with_best_quoting(rules);
            // Where the comma is the decimal mark, it is not the first delimiter tried, and it must split the header
            // too.
            if (mark == ',' && delimiters[0] != ',' && tried.winner.chosen.table.columns == 1) continue;
            if (!best || score_of(tried.winner) > score_of(best->winner)) best = std::move(tried);
        }
        if (!best || (!holds(delimiters.substr(0, 1)) && score_of(best->winner) < flawless_column_score)) {
            if (!delimiters.empty()) rules.grammar.delimiter = delimiters[0];
            best = with_best_quoting(rules);
        }
        if (best->winner.records.size() == 0) return std::move(*best);
        if (!delimiters.empty() && best->winner.chosen.table.columns == 1) try_blanks(*best);
        advise(*best);
        return std::move(*best);
    }

private:
    [[nodiscard]] bool holds(std::string_view part) const noexcept {
        return text_.text.find(part) != std::string_view::npos;
    }

    [[nodiscard]] layout_candidate evaluate(const text_rules& rules) const {
        layout_candidate made{{}, sample{text_, rules}};
        if (made.records.size() == 0) made.chosen.broken = made.records.failure() ? 1 : 0;
        if (made.records.size() != 0) static_cast<framing&>(made) = find_frame(made.records, query_.frame);
        return made;
    }

    template <std::invocable<csv_grammar&> Change>
    [[nodiscard]] layout_candidate evaluate_changed(const layout_candidate& base, Change change) const {
        text_rules rules = base.records.rules();
        change(rules.grammar);
        return evaluate(rules);
    }

    /// Another way of quoting, or of ending lines, wins only if it parses text that the usual way cannot.
    [[nodiscard]] layout_result with_best_quoting(const text_rules& rules) const {
        layout_result usual{evaluate(rules), {}, {}};
        const csv_grammar& grammar = rules.grammar;
        if (grammar.returns_are_text && holds("\r\n")) {
            layout_candidate crlf = evaluate_changed(
                usual.winner, [](csv_grammar& to) { std::swap(to.returns_are_text, to.feeds_are_text); });
            // MySQL escapes the first byte of its line end wherever a value holds it, and leaves the other byte bare.
            const auto faults = [](const layout_candidate& each) { return each.chosen.misfits(); };
            const bool is_usual = crlf.records.size() > 1 && 2 * crlf.records.size() > usual.winner.records.size();
            if (faults(crlf) < faults(usual.winner) || (faults(crlf) == faults(usual.winner) && is_usual))
                return {std::move(crlf), {}, "the lines end in CRLF, so that CR was not taken for text"};
        }
        const bool is_cut_short = usual.winner.records.covered_bytes() + 1 < text_.text.size() / 2;
        if (!query_.is_quoting_open || !grammar.is_simple() || (usual.winner.is_flawless() && !is_cut_short) ||
            !holds("\""))
            return usual;
        if (holds("\\\"")) {
            layout_candidate spark =
                evaluate_changed(usual.winner, [](csv_grammar& to) { to.use_spark_escapes('\\'); });
            if (spark.is_flawless() && spark.records.size() >= usual.winner.records.size() &&
                !usual.winner.is_flawless())
                return {std::move(spark), {}, "a backslash inside quotes was read as an escape, as Spark writes it"};
        }
        layout_candidate bare = evaluate_changed(usual.winner, [](csv_grammar& to) { to.quoting = quoting::none; });
        if (!bare.is_flawless() || bare.records.size() == 0 || bare.chosen.footer > usual.winner.chosen.footer + 1)
            return usual;
        // A program that quotes its names, or every cell of a column, means its quotes.
        const auto starts_with_quote = [](cell_text cell) { return cell.text.starts_with('"'); };
        if (bare.records.count_cells(bare.chosen.top, starts_with_quote) != 0 && bare.chosen.has_header) return usual;
        if ((grammar.delimiter == '\t' || grammar.delimiter == '|') && !usual.winner.is_flawless())
            return {std::move(bare), {}, "the quotes do not enclose fields, so they were read as text"};
        if (!usual.winner.is_flawless())
            usual.advice = clause("if quotes are plain text", bare, report_.set("quoting", "none"));
        return usual;
    }

    /// A single column of text may be a table that is aligned by blanks.
    void try_blanks(layout_result& best) const {
        sample& lines = best.winner.records;
        const std::string_view last = lines.raw(lines.size() - 1);
        if (last.find(' ') == std::string_view::npos || kind_of_cell(last) == cell_kind::date) return;
        layout_candidate tried = evaluate_changed(best.winner, [](csv_grammar& to) { to.use_delimiter("whitespace"); });
        const frame& found = tried.chosen;
        if (!tried.is_flawless() || found.table.columns < 2 || found.fitting < 2) return;
        const std::size_t row = tried.records.size() - found.footer - 1;
        if (!is_value(tried.records.kind(row, found.table.columns - 1)) && tried.records.values(row) < 2) return;
        // Whole numbers between single blanks may as well be one telephone number.
        const bool is_clear = tried.records.values(row) > 1 && (found.table.columns > 4 || holds(".") || holds("  ") ||
                                                                (found.has_header && found.table.columns > 2));
        const std::string option = report_.set("delimiter", "whitespace");
        if (is_clear) {
            best = {std::move(tried), {}, concat("blanks were taken to separate the fields; ", option, " to say so")};
        } else {
            best.advice = clause("the table has one column; if blanks separate its fields", tried, option);
        }
    }

    /// Words the advice "if <condition>, set <options>", with every option that is needed to read the text by the
    /// frame.
    [[nodiscard]] std::string clause(std::string_view condition, layout_candidate& of, std::string options,
                                     const frame* other = nullptr) const {
        const frame& found = other != nullptr ? *other : of.chosen;
        const auto add = [&](const std::string& option) { options += (options.empty() ? "" : " and ") + option; };
        if (other != nullptr) add(report_.set("skip_rows", concat(of.records.start_of(found.top).line - 1)));
        if (other != nullptr && !found.has_header) add(report_.disable("header"));
        if (found.too_short != 0) add(report_.enable("ragged"));
        if (found.labels != 0) add(report_.set("skip_after_header", concat(found.table.label_records)));
        if (found.footer != 0) add(report_.set("skip_footer", concat(query_.rules.footer_records + found.footer)));
        return concat(condition, ", ", options);
    }

    /// Tries the candidates that are offered only as advice, if the text shows a sign of them.
    void advise(layout_result& best) const {
        const bool may_change_delimiter = !query_.delimiters.empty();
        layout_candidate& winner = best.winner;
        sample& records = winner.records;
        const frame& chosen = winner.chosen;
        const csv_grammar& grammar = records.grammar();
        const auto add = [&](const std::string& more) { best.advice += (best.advice.empty() ? "" : "; ") + more; };
        const auto offer = [&](std::string_view condition, const std::string& option, auto change) {
            layout_candidate tried = evaluate_changed(winner, change);
            if (tried.is_flawless() && tried.chosen.fitting >= chosen.fitting) add(clause(condition, tried, option));
        };
        const std::string_view top = records.raw(chosen.top);
        const std::string twice(2, grammar.delimiter);
        const bool has_nulls = grammar.delimiter == '\t' && (holds("\t\\N") || holds("\\N\t"));
        if (grammar.dump == dump_kind::none && !grammar.escapes_in_quotes_only &&
            (has_nulls || has_line_sequences(grammar)) &&
            std::ranges::find(records.rules().null_words, "\\N") == records.rules().null_words.end())
            offer("this looks like a database's dump; to read its backslash sequences",
                  report_.set("dialect", "postgres or mysql"),
                  [](csv_grammar& to) { to.use_dump(dump_kind::postgres); });
        if (grammar.is_quote('"') && top.starts_with('\'') && top.ends_with('\''))
            offer("if the apostrophes are quotes", report_.set("quote", "\"'\""),
                  [](csv_grammar& to) { to.quote = '\''; });
        if (may_change_delimiter && grammar.delimiter != '\t' && chosen.has_header && top.find(twice) != top.npos &&
            2 * records.filled(chosen.top) == records.width(chosen.top) + 1)
            offer("every other column is empty; if the delimiter is doubled",
                  report_.set("delimiter", reporter::literal(twice)),
                  [&](csv_grammar& to) { to.use_delimiter(twice); });
        if (!winner.is_flawless() && grammar.comment.empty() && holds("\n#") && !top.starts_with('#'))
            offer("if lines that start with # are comments", report_.set("comment", "'#'"),
                  [](csv_grammar& to) { to.comment = "#"; });
        // A rival whose first row is prose or one number may instead be a single column that holds the delimiter.
        const bool has_rival =
            winner.rival && !winner.is_flawless() && (winner.rival->broken == 0 || winner.is_ambiguous);
        const bool is_one_column_first = !has_rival || may_be_one_value(records, winner.rival->top);
        const char unused = holds(";") ? '\t' : ';';
        const auto offer_one_column = [&] {
            if (!may_change_delimiter || winner.is_flawless() || records.width(chosen.top) != 1) return;
            offer("if each line is one value", report_.set("delimiter", unused == ';' ? "';'" : "tab"),
                  [&](csv_grammar& to) { to.delimiter = unused; });
        };
        if (is_one_column_first) offer_one_column();
        if (has_rival)
            add(clause(concat("if the table starts on line ", records.start_of(winner.rival->top).line), winner, {},
                       &*winner.rival));
        if (!is_one_column_first) offer_one_column();
        if (chosen.broken == 0 && !winner.is_ambiguous && (chosen.too_short != 0 || chosen.labels != 0))
            add(clause(chosen.labels != 0 ? concat("line ", records.start_of(chosen.top + 1).line,
                                                   " has words above numbers; if they are labels")
                                          : "if the short rows lack only their last values",
                       winner, {}));
    }

    /// Whether the text has \n, \t or \N. A plain escape character would keep only the letter of such a sequence.
    [[nodiscard]] bool has_line_sequences(const csv_grammar& grammar) const noexcept {
        const std::string_view text = text_.text;
        for (std::size_t at = 0; grammar.escape == '\\' && (at = text.find('\\', at)) < text.size() - 1; at += 2) {
            if (text[at + 1] == 'n' || text[at + 1] == 't' || text[at + 1] == 'N') return true;
        }
        return false;
    }

    const text_prefix& text_;
    const layout_query& query_;
    const reporter& report_;
};

} // namespace

layout_result search_layouts(const text_prefix& text, const layout_query& query) {
    return layout_search{text, query}.run();
}

} // namespace millrace::detail
