#include "support/support.hpp"

#include <millrace/parse/named_options.hpp>

#include <regex>

namespace {

/// A random table, written as some program or some person might.
class wrapped_table {
public:
    explicit wrapped_table(unsigned seed)
        : random_{seed}, delimiter_{random_.pick({",", ";", "\t", "|"})}, line_end_{random_.pick({"\n", "\r\n"})},
          style_{static_cast<style>(random_.below(4))}, is_padded_{random_.one_in(3)} {
        make_table();
        const bool has_header = !random_.one_in(4);
        const bool is_header_in_comment = add_lines_above(has_header);
        if (has_header) text += (is_header_in_comment ? "# " : "") + record(names);
        for (std::size_t column = 0; !has_header && column < names.size(); ++column)
            names[column] = "column_" + std::to_string(column + 1);
        if (has_header && !is_header_in_comment && random_.one_in(6)) add_labels();
        for (const auto& row : values) text += record(row);
        if (random_.one_in(3)) add_footer();
    }

    std::vector<std::string> names;
    test::rows values;
    std::string text;

private:
    enum class style : std::uint8_t { minimal, all_quoted, texts_quoted, spark };
    enum class kind : std::uint8_t { integer, real, date, text };

    std::string number(std::size_t least, std::size_t count) { return std::to_string(least + random_.below(count)); }

    std::string value(kind of) {
        switch (of) {
        case kind::integer: return number(1, 900);
        case kind::real: return number(0, 90) + random_.pick({".5", ".25", ".0625"});
        case kind::date: return "2024-" + number(10, 3) + '-' + number(10, 18);
        case kind::text: break;
        }
        return random_.pick(
                   {"oak", "red elm", "Doe, Jane", "a;b", "x|y", "say \"no\", twice", "two\nlines", "café", "#tag"}) +
               number(1, 50);
    }

    void make_table() {
        // Only types can tell a header from data, so two columns have one.
        kinds_ = {static_cast<kind>(random_.below(3)), kind::real};
        for (std::size_t more = random_.below(5); more != 0; --more)
            kinds_.insert(kinds_.begin() + static_cast<std::ptrdiff_t>(random_.below(kinds_.size())),
                          static_cast<kind>(random_.below(4)));
        for (std::size_t column = 0; column < kinds_.size(); ++column)
            names.push_back(random_.pick({"id", "Unit Price", "größe"}) +
                            std::string(1, static_cast<char>('A' + column)));
        values.resize(3 + random_.below(random_.one_in(8) ? 300 : 12));
        for (auto& row : values) {
            for (const kind of : kinds_) row.push_back(value(of));
        }
    }

    [[nodiscard]] std::string field(const std::string& cell) const {
        const bool is_text = cell.find_first_not_of("0123456789.-") != std::string::npos;
        if (cell.find_first_of(delimiter_ + "\"\n") == std::string::npos && style_ != style::all_quoted &&
            (style_ != style::texts_quoted || !is_text))
            return cell;
        std::string quoted = "\"";
        for (const char byte : cell)
            quoted += byte != '"' ? std::string{byte} : style_ == style::spark ? "\\\"" : "\"\"";
        return quoted + '"';
    }

    [[nodiscard]] std::string record(std::vector<std::string> cells) const {
        if (is_padded_) cells.resize(std::max(cells.size(), kinds_.size()));
        std::string line;
        for (const std::string& cell : cells) line += (&cell == cells.data() ? "" : delimiter_) + field(cell);
        return line + line_end_;
    }

    /// Says whether the header is to be the last comment.
    bool add_lines_above(bool has_header) {
        // Above two columns without a header, nothing tells a title or a pair of facts from a header.
        const std::size_t above = random_.below(has_header || kinds_.size() > 2 ? 4 : 2);
        for (std::size_t lines = above == 0 ? 0 : 1 + random_.below(random_.one_in(9) ? 150 : 3); lines != 0; --lines) {
            if (above == 1)
                text += random_.pick({"# Station data", "# north, south, east, and west", "#", "## it's \"open"}) +
                        line_end_;
            if (above == 2 && lines < 4)
                text += record({random_.pick({"Sales report", "All amounts in EUR", "Table 7: Rivers"})});
            if (above == 3 && lines < 4)
                text += record({random_.pick({"Account", "Period"}), random_.pick({"Savings", "2024-01-31"})});
        }
        if (above == 3 || (above == 2 && random_.one_in(2))) text += line_end_;
        return above == 1 && has_header && random_.one_in(3);
    }

    void add_labels() {
        std::vector<std::string> units = names;
        for (std::string& unit : units) unit.insert(0, "unit of ");
        text += record(units);
    }

    void add_footer() {
        if (random_.one_in(2)) {
            std::vector<std::string> total(kinds_.size());
            total.front() = random_.pick({"Total", "Grand Total"});
            total.back() = "1234.5";
            text += record(total);
        }
        if (random_.one_in(2)) text += line_end_;
        if (kinds_.size() > 2 || !is_padded_) text += record({random_.pick({"Page 1 of 1", "Source: our own survey"})});
    }

    test::random random_;
    std::string delimiter_;
    std::string line_end_;
    style style_;
    bool is_padded_; ///< As a spreadsheet saves it.
    std::vector<kind> kinds_;
};

/// The options of a message's first advice about the layout, if it has any.
std::optional<mr::table_options> follow_first_advice(const std::string& message) {
    static const std::regex advice{
        "set (skip_[a-z_]+|header|ragged|delimiter|quoting|dialect|comment)(?: to '?([^' ]+?)'?)?(?=; |, | and |$)"};
    for (const std::string_view clause : mr::split(message, "; ")) {
        mr::read_settings settings;
        std::cregex_iterator found{clause.data(), clause.data() + clause.size(), advice};
        if (found == std::cregex_iterator{}) continue;
        for (; found != std::cregex_iterator{}; ++found)
            mr::find_read_option(found->str(1)).set(settings, (*found)[2].matched ? found->str(2) : "true", "advice");
        return settings.options;
    }
    return std::nullopt;
}

bool has_table(const test::outcome& seen, const wrapped_table& made) {
    const mr::schema columns = seen.types.empty() ? mr::schema{} : mr::schema::from_string(seen.types);
    return seen.error.empty() && seen.values == made.values &&
           std::ranges::equal(columns, made.names, {}, &mr::field::name);
}

} // namespace

TEST_CASE("a table among titles, comments and footers is read, or a message gives the options that read it") {
    const unsigned seed = GENERATE(range(0U, 600U));
    const wrapped_table made{seed};
    const test::outcome seen = test::table_of(test::text(made.text));
    const auto reads_by_advice = [&](const std::string& message) {
        const std::optional<mr::table_options> advised = follow_first_advice(message);
        return advised && has_table(test::table_of(test::text(made.text), *advised), made);
    };
    CAPTURE(seed, made.text.substr(0, 500), seen.types, seen.error, seen.notices);
    CHECK((has_table(seen, made) ||
           (seen.error.empty() ? std::ranges::any_of(seen.notices, reads_by_advice) : reads_by_advice(seen.error))));
    if (!seen.error.empty()) return;
    mr::table_options planned;
    planned.plan = test::context().block_on(mr::inspect(test::text(made.text)));
    CHECK(test::table_of(test::text(made.text), planned).values == seen.values);
}
