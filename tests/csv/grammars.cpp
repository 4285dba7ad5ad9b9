#include "csv/every_cut.hpp"

namespace {

/// A grammar as a writer sees it. The expected values come from the generator, not from a parser.
struct spelling {
    const char* delimiter;
    char quote;
    mr::dialect dump;

    [[nodiscard]] bool is_aligned() const { return delimiter == std::string_view{"whitespace"}; }

    [[nodiscard]] std::string in_dump(const std::string& value, test::random& random) const {
        const bool is_postgres = dump == mr::dialect::postgres;
        std::string text;
        for (const char byte : value) {
            if (byte == '\n') {
                text += is_postgres ? random.pick({"\\n", "\\012", "\\x0A"}) : random.pick({"\\n", "\\\n"});
            } else if (byte == '\r') {
                text += is_postgres ? "\\r" : random.pick({"\\r", "\r"});
            } else {
                if (byte == '\\' || byte == '#' || byte == *delimiter) text += '\\';
                text += byte;
            }
        }
        return text;
    }

    [[nodiscard]] std::string field(const std::string& value, test::random& random) const {
        if (dump != mr::dialect::standard) return in_dump(value, random);
        const std::string marks = std::string{"\r\n \t#"} + quote + (is_aligned() ? "" : delimiter);
        if (!value.empty() && value.find_first_of(marks) == std::string::npos && random.one_in(2)) return value;
        std::string text(1, quote);
        for (const char byte : value) text.append(byte == quote ? 2 : 1, byte);
        return text + quote;
    }

    [[nodiscard]] std::string record(const std::vector<std::string>& values, test::random& random) const {
        const auto blanks = [&] {
            return is_aligned() ? random.pick({"", " ", "\t", " \t "}) + std::string(random.one_in(9) ? 40 : 0, ' ')
                                : "";
        };
        std::string text = blanks();
        for (const std::string& value : values) {
            if (&value != values.data()) text += is_aligned() ? " " : delimiter;
            text += field(value, random) + blanks();
        }
        return text + (dump == mr::dialect::mysql ? "\n" : random.pick({"\n", "\r\n"}));
    }

    [[nodiscard]] mr::table_options options() const {
        mr::table_options made;
        made.delimiter = delimiter;
        made.quote = quote;
        made.dialect = dump;
        made.comment = "##";
        made.header = false;
        made.schema = mr::schema::from_string("n:int64,a:string,b:string");
        return made;
    }
};

constexpr std::array<spelling, 9> spellings{{{"||", '"', mr::dialect::standard},
                                             {"|~|", '\'', mr::dialect::standard},
                                             {"→", '"', mr::dialect::standard},
                                             {", ", '"', mr::dialect::standard},
                                             {"whitespace", '"', mr::dialect::standard},
                                             {",", '\'', mr::dialect::standard},
                                             {"\t", '"', mr::dialect::postgres},
                                             {"\t", '"', mr::dialect::mysql},
                                             {"||", '"', mr::dialect::mysql}}};

std::pair<test::rows, std::string> spell_table(const spelling& how, test::random& random, std::size_t rows) {
    std::pair<test::rows, std::string> made;
    for (std::size_t row = 0; row < rows; ++row) {
        std::vector<std::string>& values =
            made.first.emplace_back(std::vector<std::string>{std::to_string(row), "", ""});
        for (std::size_t parts = random.below(random.one_in(20) ? 60 : 6); parts != 0; --parts)
            values[1 + random.below(2)] += random.pick(
                {"a", "bcd", "|", "~", "\"", "'", ",", " ", "\t", "\n", "\r", "\\", "N", ".", "→", "↑", "#"});
        made.second += how.record(values, random);
        if (random.one_in(8)) made.second += "## it's \"a|| \\\n";
    }
    return made;
}

} // namespace

TEST_CASE("each grammar gives back what was written in it, however it is cut") {
    const std::size_t kind = GENERATE(range(std::size_t{0}, spellings.size()));
    test::random random{kind};
    const auto table = spell_table(spellings[kind], random, 6);
    CAPTURE(kind, table.second);
    const mr::table_options options = spellings[kind].options();
    for (const bool typed : {false, true}) {
        const auto read = [&](const mr::table_options& cut, mr::context& on) {
            return typed ? test::batches_of(test::text(table.second), cut, on)
                         : test::records_of(test::text(table.second), cut, on);
        };
        const test::outcome whole = read(options, test::context());
        REQUIRE(whole.values == table.first);
        test::check_every_cut(table.second.size(), options, whole, read, 4);
    }
}

TEST_CASE("a large file in each grammar reads the same whole, from a stream and in parts") {
    const std::size_t kind = GENERATE(range(std::size_t{0}, spellings.size()));
    test::random random{kind};
    const auto table = spell_table(spellings[kind], random, 600);
    const test::temporary_file file{table.second};
    mr::table_options options = spellings[kind].options();
    CAPTURE(kind);
    test::with_each_kernel([&] { CHECK((test::table_of(file.path, options).values == table.first)); });
    CHECK((test::records_of(test::trickle(table.second, 777), options).values == table.first));

    const std::vector<mr::split_point> points = test::context().block_on(mr::split_points(file.path, 5, options));
    test::rows joined;
    for (std::size_t part = 0; part < 5; ++part) {
        options.byte_range = mr::split_range{points[part], points[part + 1]};
        const test::rows values = test::table_of(file.path, options).values;
        CHECK(values.size() < 200);
        joined.insert(joined.end(), values.begin(), values.end());
    }
    CHECK((joined == table.first));
}
