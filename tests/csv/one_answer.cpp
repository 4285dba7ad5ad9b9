#include "csv/every_cut.hpp"

namespace {

/// A table and one way to write it. The expected records come from the generator, not from a parser.
struct written_table {
    test::rows records;
    std::string text;
    std::uint64_t next_line = 1;
};

std::string make_field(test::random& random, bool may_need_quotes) {
    std::string field;
    for (std::size_t parts = random.below(random.one_in(20) ? 40 : 4); parts != 0; --parts) {
        field += may_need_quotes ? random.pick({"a", "\"", ",", "\n", "\r\n", "\r", "1,\"x\"\n", "é", " "})
                                 : random.pick({"a", "6\" nail", "7\"", "東", "b c", "x\"\""});
    }
    return field;
}

written_table write_table(test::random& random, std::size_t rows, std::size_t width) {
    written_table made;
    for (; rows != 0; --rows) {
        auto& record = made.records.emplace_back();
        for (std::size_t count = width != 0 ? width : 1 + random.below(4); count != 0; --count) {
            const bool quoted = random.one_in(2);
            record.push_back(make_field(random, quoted));
            if (!quoted && record.size() == 1 && record[0].empty()) record[0] = "k";
            if (record.size() > 1) made.text += ',';
            if (quoted) made.text += '"';
            for (const char byte : record.back()) made.text.append(quoted && byte == '"' ? 2 : 1, byte);
            if (quoted) made.text += '"';
        }
        made.text += random.pick({"\n", "\r\n", "\r", "\n\n", "\r\n\r\n"});
    }
    for (std::size_t at = 0; at < made.text.size(); ++at)
        made.next_line += made.text[at] == '\n' || (made.text[at] == '\r' && made.text[at + 1] != '\n') ? 1 : 0;
    return made;
}

} // namespace

TEST_CASE("records and errors do not depend on the chunk size, the threads or the kernel") {
    const auto seed = GENERATE(range(0U, 24U));
    test::random random{seed};
    written_table table = write_table(random, 8, 0);
    const std::array<std::pair<const char*, const char*>, 4> faults{{{"", ""},
                                                                     {"x,\"never closed\ny,z\n", "never closed"},
                                                                     {"x,\"a\"b\ny,z\n", "closing quote"},
                                                                     {"x,caf\xE9\ny,\xFF\n", "UTF-8"}}};
    const auto [fault, cause] = faults[seed % 4];
    table.text += fault;
    CAPTURE(seed, table.text);

    mr::table_options options;
    options.delimiter = ',';
    const test::outcome whole = test::records_of(test::text(table.text), options);
    REQUIRE(whole.values == table.records);
    REQUIRE(whole.error_line == (*fault != 0 ? table.next_line : 0));
    REQUIRE(test::mentions(whole.error, cause));
    test::check_every_cut(table.text.size(), options, whole, [&](const auto& cut, mr::context& on) {
        return test::records_of(test::text(table.text), cut, on);
    });
}

TEST_CASE("typed rows, rejects and notices do not depend on them either") {
    const auto seed = GENERATE(range(0U, 18U));
    test::random random{seed};
    std::string text = "n,x,s\n";
    for (int row = 0; row < 12; ++row) {
        text += random.pick({"1", "-20", " 3 ", "\"4\"", "", "5", "6", "7", "8", "seven"}) + ',' +
                random.pick({"1.5", "2e3", "", "\"0.25\""}) + ',' +
                random.pick({"a", "\"b\nc\"", "6\" d", "", "\"\"", " \"e,f\" ", "g", "h", "\"i\"j", "k,l"}) +
                random.pick({"\n", "\r\n", "\n\n", "\n,,\n"});
    }
    mr::table_options options;
    options.schema = mr::schema::from_string("n:int64");
    options.on_error = static_cast<mr::on_error>(seed % 3);
    if (random.one_in(3)) options.max_rows = random.below(10);
    if (random.one_in(3)) options.max_errors = random.below(3);
    if (random.one_in(3)) options.skip_footer = random.below(3);
    if (random.one_in(4)) options.max_record_bytes = 16;
    CAPTURE(seed, text);
    const auto read = [&](const auto& cut, mr::context& on) { return test::batches_of(test::text(text), cut, on); };
    test::check_every_cut(text.size(), options, read(options, test::context()), read);
}

TEST_CASE("a large untidy file reads the same from disk and from a stream") {
    test::random random{GENERATE(1U, 2U)};
    const written_table table = write_table(random, 5000, 3);
    const test::temporary_file file{table.text};
    mr::read_options options;
    options.delimiter = ',';
    options.chunk_bytes = GENERATE(0U, 1021U);
    test::with_each_kernel([&] {
        CHECK((test::records_of(file.path, options, test::context_of(5)).values == table.records));
        CHECK((test::records_of(test::trickle(table.text, 777), options).values == table.records));
    });
}

TEST_CASE("a huge quoted field that holds CSV makes every guess wrong, and is still read") {
    const std::string inner = test::repeat("1,\"a\",b\n", 5000);
    mr::read_options options;
    options.chunk_bytes = 256;
    const auto seen =
        test::records_of(test::text("k,v\n1,\"" + test::repeat("1,\"\"a\"\",b\n", 5000) + "\"\n2,z"), options);
    CHECK((seen.values == test::rows{{"k", "v"}, {"1", inner}, {"2", "z"}}));
}
