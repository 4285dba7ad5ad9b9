#include "sources/folder.hpp"

namespace {

/// Adds what a read gives to `seen`, and moves the options' position on, by way of its text.
mr::task<void> read_on_from(mr::source from, mr::table_options& options, std::size_t most_batches,
                            test::outcome& seen) {
    auto batches = mr::read_batches(std::move(from), options);
    while (most_batches-- != 0) {
        const std::optional<mr::batch> rows = co_await batches.next();
        if (!rows) break;
        seen.add(*rows);
        if (rows->row_count() != 0 || !rows->rejects().empty())
            options.resume = mr::position::from_string(rows->position().to_string());
    }
    co_await batches.close();
}

/// The whole source, read by one reader after another that each stop early.
test::outcome in_many_reads(const mr::source& from, mr::table_options options, test::random& random) {
    test::outcome seen;
    for (mr::position before; seen.types.empty() || before != options.resume;) {
        before = options.resume;
        options.chunk_bytes = 8 + random.below(200);
        options.max_rows = random.one_in(2) ? 1 + random.below(9) : mr::unlimited;
        test::context().block_on(read_on_from(from, options, 1 + random.below(3), seen));
    }
    return seen;
}

std::string resumable_text(std::string_view kind, test::random& random) {
    if (kind == "envelope") return "{\"rows\":" + resumable_text("array", random) + ",\"more\":[1]}";
    const bool is_csv = kind == "csv";
    const std::string line_end = random.pick({"\n", "\r\n"});
    std::string text = is_csv ? random.pick({"", "\xEF\xBB\xBF"}) + "n,s" + line_end : kind == "array" ? "[" : "";
    for (std::size_t row = 0, rows = 20 + random.below(30); row < rows; ++row) {
        const std::string number = random.one_in(7) ? "\"bad\"" : random.digits(3).insert(0, "1");
        if (row != 0) text += (kind == "array" ? "," : "") + line_end;
        if (is_csv) {
            text += number + ',' + random.pick({"plain", "\"two\nlines\"", "\"a \"\"quote\"\"\"", "é"});
        } else if (kind == "logfmt" || kind == "pattern") {
            text += "n=" + number + " s=" + random.pick({"plain", "\"a b\"", "é"});
        } else {
            text += "{\"n\":" + number + ",\"s\":\"" + random.pick({"]", "}{", "é"}) + "\"}";
        }
    }
    return text + (kind == "array" ? "]" : "") + (random.one_in(2) ? line_end : "");
}

mr::position end_of_lines(const mr::source& from, const mr::read_options& options = {}) {
    const auto last = [&]() -> mr::task<mr::position> {
        mr::position reached;
        auto blocks = mr::read_lines(from, options);
        while (const auto block = co_await blocks.next()) reached = block->position();
        co_return reached;
    };
    return test::context().block_on(last());
}

test::outcome lines_after(const mr::source& from, const mr::position& reached) {
    mr::read_options options;
    options.resume = reached;
    return test::lines_of(from, options);
}

} // namespace

TEST_CASE("reads that resume one another give the rows, the rejects and the line numbers of one whole read") {
    const std::string kind = GENERATE("csv", "jsonl", "array", "envelope", "logfmt", "pattern");
    for (unsigned seed = 0; seed < 12; ++seed) {
        CAPTURE(kind, seed);
        test::random random{seed};
        const test::source_folder folder;
        mr::table_options options;
        options.schema = mr::schema::from_string("n:int64,s:string");
        options.on_error = mr::on_error::skip;
        if (kind == "pattern") {
            options.pattern = "n={n} s={s}";
        } else {
            options.format = kind == "csv"      ? mr::format::csv
                             : kind == "logfmt" ? mr::format::logfmt
                                                : mr::format::jsonl;
        }
        if (kind == "envelope") options.rows_at = "rows";
        if (seed % 4 == 1) options.on_error = mr::on_error::null;
        if (seed % 6 == 5 && kind != "csv") options.encoding = "ISO-8859-1";
        std::vector<std::filesystem::path> files;
        for (std::size_t file = 0; file <= seed % 3; ++file) {
            std::string text = resumable_text(kind, random);
#ifdef MILLRACE_HAS_GZIP
            if (random.one_in(3)) text = test::packed(mr::compression::gzip, text);
#endif
            files.push_back(folder.write(std::to_string(file), text));
        }
        const mr::source from = seed % 6 == 3 ? test::text(folder.read("0")) : mr::source::files(files);
        const test::outcome whole = test::batches_of(from, options);
        const test::outcome parts = in_many_reads(from, options, random);
        REQUIRE(whole.error.empty());
        CHECK(parts.values == whole.values);
        CHECK(parts.rejects == whole.rejects);
    }
}

TEST_CASE("a position survives a rename and growth, and new files are read from their start") {
    const test::source_folder folder;
    folder.write("b", "1\n2");
    const mr::position reached = end_of_lines(folder.path);
    std::filesystem::rename(folder.at("b"), folder.at("c"));
    CHECK(lines_after(folder.at("c"), reached).values.empty());
    std::ofstream{folder.at("c"), std::ios::app | std::ios::binary} << "\n3\n";
    folder.write("b", "1\n2\nnew\n");
    CHECK(lines_after(folder.path, reached).values == test::rows{{"1"}, {"2"}, {"new"}, {"3"}});
}

TEST_CASE("lines resume within a block, and a stream resumes too") {
    mr::read_options first_two;
    first_two.max_rows = 2;
    const mr::position reached = end_of_lines(test::trickle("a\n\nc\nd\n", 100), first_two);
    CHECK(lines_after(test::trickle("a\n\nc\nd\n", 3), reached).values == test::rows{{"c"}, {"d"}});
}

TEST_CASE("a position that does not fit its file is an error") {
    const test::source_folder folder;
    const std::string text = test::repeat("a line\n", 1000);
    const mr::position reached = end_of_lines(folder.write("a", text + "last"));
    for (const std::string& other : {"other\n" + text, text, text + "LAST\n", text + "last, but longer\n"}) {
        for (const mr::source& from : {mr::source{folder.write("a", other)}, mr::source{folder.path}}) {
            const test::outcome read = lines_after(from, reached);
            CHECK(test::mentions(read.error, "does not fit"));
            CHECK(read.values.empty());
        }
    }
    CHECK(test::mentions(lines_after(test::text("something else\n"), reached).error, "does not fit"));
}
