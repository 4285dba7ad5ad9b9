#include "values/awkward_cells.hpp"

#include <atomic>

namespace {

/// More rows than the first look takes in.
constexpr std::size_t past_the_sample = 10'050;

/// One column of a table, with a row number beside it, in one format.
struct spelt_table {
    [[nodiscard]] std::string text(std::size_t first, std::size_t end) const {
        std::string all = is_json ? "" : "n;v\n";
        for (std::size_t row = first; row < end; ++row) {
            const std::string number = std::to_string(row);
            all += is_json ? "{\"n\":" + number + ",\"v\":" + cells[row] + "}\n" : number + ';' + cells[row] + '\n';
        }
        return all;
    }
    [[nodiscard]] mr::source part(std::size_t first, std::size_t end) const { return test::text(text(first, end)); }
    [[nodiscard]] mr::source whole() const { return part(0, cells.size()); }

    [[nodiscard]] mr::table_options options() const {
        mr::table_options chosen;
        chosen.format = is_json ? mr::format::jsonl : mr::format::csv;
        if (!is_json) chosen.header = true;
        return chosen;
    }

    bool is_json = false;
    std::vector<std::string> cells;
};

std::vector<std::string> awkward_json(test::random& random) {
    std::vector<std::string> values;
    for (std::size_t left = 2 + random.below(2); left != 0; --left) {
        values.push_back(random.pick({"null", "7", "2.5", "9007199254740993", "0.10000000000000000555",
                                      "\"2024-02-03\"", "\"2024-02-03T04:05:06\"", "\"x\"", "[]", "[1]", "[2.5]",
                                      "{\"a\":1}", "{\"a\":2.5}", "true"}));
    }
    return values;
}

/// The first value fills the sample, and the others come late.
spelt_table table_from(test::random& random, bool is_json) {
    const std::vector<std::string> values = is_json ? awkward_json(random) : test::awkward_cells(random);
    spelt_table made{is_json, std::vector<std::string>(past_the_sample, values.front())};
    for (const std::string& value : values) made.cells.insert(made.cells.end(), 1 + random.below(40), value);
    return made;
}

mr::scan_plan plan_of(const mr::source& from, const mr::table_options& options = {}) {
    return test::context().block_on(mr::inspect(from, options));
}

void check_same(const test::outcome& read, const test::outcome& whole) {
    CHECK(read.error.empty());
    CHECK(read.types == whole.types);
    // Not printed: there are too many.
    const bool has_same_values = read.values == whole.values;
    CHECK(has_same_values);
}

test::outcome in_parts_by_a_merged_plan(const spelt_table& table, std::size_t parts) {
    mr::table_options options = table.options();
    const mr::source from = table.whole();
    const auto points = test::context().block_on(mr::split_points(from, parts, options));
    mr::scan_plan all;
    for (std::size_t index = 0; index < parts; ++index) {
        options.byte_range = mr::split_range{points[index], points[index + 1]};
        all = merge(mr::scan_plan::from_json(plan_of(from, options).to_json()), all);
    }
    options.plan = all;
    test::outcome joined;
    for (std::size_t index = 0; index < parts && joined.error.empty(); ++index) {
        options.byte_range = mr::split_range{points[index], points[index + 1]};
        test::outcome part = test::table_of(from, options);
        part.values.insert(part.values.begin(), joined.values.begin(), joined.values.end());
        joined = part;
    }
    return joined;
}

struct counting_reader {
    std::string bytes;
    std::atomic<std::size_t>* total;

    mr::task<std::size_t> read_at(std::uint64_t offset, std::span<std::byte> into) const {
        const std::size_t count = bytes.copy(reinterpret_cast<char*>(into.data()), into.size(), offset);
        *total += count;
        co_return count;
    }
};

std::string with_late(std::string_view early, std::string_view late) {
    return "n,v\n" + test::repeat("0," + std::string{early} + '\n', past_the_sample) + "0," + std::string{late} + '\n';
}

} // namespace

TEST_CASE("a table is the same however it is cut into blocks and parts, and a pipe agrees or throws") {
    const auto seed = GENERATE(range(0U, 18U));
    test::random random{seed};
    const spelt_table table = table_from(random, seed % 3 == 0);
    CAPTURE(seed, table.text(past_the_sample - 1, table.cells.size()));
    const test::outcome whole = test::table_of(table.whole(), table.options());
    REQUIRE(whole.error.empty());

    mr::table_options options = table.options();
    options.chunk_bytes = 100 + random.below(5000);
    check_same(test::table_of(table.whole(), options), whole);
    check_same(in_parts_by_a_merged_plan(table, 2 + random.below(4)), whole);
    const test::outcome piped = test::table_of(test::trickle(table.text(0, table.cells.size()), 4000), options);
    if (piped.error.empty()) check_same(piped, whole);
    options.infer_from_all_rows = true;
    check_same(test::batches_of(table.whole(), options), whole);
}

TEST_CASE("files give one table in either order, and it is that of one file unless they disagree") {
    const auto seed = GENERATE(range(100U, 124U));
    test::random random{seed};
    const spelt_table table = table_from(random, seed % 3 == 0);
    const std::size_t count = table.cells.size();
    const std::size_t cut =
        random.one_in(2) ? 1 + random.below(100) : count - 1 - random.below(count - past_the_sample);
    CAPTURE(seed, cut, table.text(past_the_sample - 1, count));
    const mr::source one = table.part(0, cut);
    const mr::source other = table.part(cut, count);
    const test::outcome forwards = test::table_of(mr::source::joined({one, other}), table.options());
    test::outcome backwards = test::table_of(mr::source::joined({other, one}), table.options());
    REQUIRE(backwards.values.size() == count);
    std::ranges::rotate(backwards.values, backwards.values.end() - static_cast<std::ptrdiff_t>(cut));
    check_same(backwards, forwards);

    // Where no one spelling reads both files, each may still have its own.
    const test::outcome whole = test::table_of(table.whole(), table.options());
    if (!test::mentions(whole.types, "string")) check_same(forwards, whole);
    const mr::scan_plan merged = merge(plan_of(other, table.options()), plan_of(one, table.options()));
    CHECK(merged.schema().to_string() == forwards.types);
}

TEST_CASE("read_table reads no byte more than twice, however often columns widen") {
    std::string text = "a,b,c\n";
    for (const char* row : {"1,1,\n", "2.5,1,\n", "x,1,\n", "x,0.10000000000000000555,7\n", "x,y,2024-01-02\n"})
        text += test::repeat(row, 2 * past_the_sample);
    std::atomic<std::size_t> total = 0;
    mr::table_options options;
    options.chunk_bytes = 16'384;
    const counting_reader counted{text, &total};
    const mr::table read = test::context().block_on(mr::read_table(mr::source::ranged(counted, text.size()), options));
    CHECK(read.schema().to_string() == "a:string,b:string,c:string");
    CHECK(total <= 2 * text.size());
}

TEST_CASE("a late fraction widens a column of integers without a second read") {
    mr::table_options options;
    options.chunk_bytes = 4096;
    const test::outcome piped = test::table_of(test::trickle(with_late("7", "2.5"), 4096), options);
    CHECK(piped.error.empty());
    CHECK(piped.types == "n:int64,v:float64");
    CHECK(piped.values.front()[1] == "7");
    CHECK(piped.values.back()[1] == "2.5");
}

TEST_CASE("a stream of batches widens only if that is allowed, and never calls the value bad") {
    const mr::source from = test::text(with_late("7", "word"));
    mr::table_options options;
    options.chunk_bytes = 4096;
    options.on_error = mr::on_error::skip;
    CHECK(test::mentions(test::batches_of(from, options).error, "word"));
    options.allow_schema_change = true;
    const test::outcome changed = test::batches_of(from, options);
    CHECK(changed.types == "n:int64,v:string");
    CHECK(changed.values.size() == past_the_sample + 1);
}

TEST_CASE("a year of daily files with an added column and a widened id gives few notices") {
    std::vector<mr::source> days;
    for (int day = 0; day < 365; ++day) {
        const std::string id = day < 200 ? "17" : "A17";
        days.push_back(test::text(day < 100 ? "id,v\n17,NA\n17,2\n" : "id,v,w\n" + id + ",1,x\n"));
    }
    const test::outcome year = test::table_of(mr::source::joined(days));
    CHECK(year.types == "id:string,v:int64,w:string");
    CHECK(year.notices.size() < 10);
}

TEST_CASE("a plan saved by release 1 reads a file, and allows nothing else") {
    mr::table_options options;
    options.plan = mr::scan_plan::from_json(R"({"version":1,"format":"CSV","layout":{"delimiter":";","header":"true"},
        "options":{"null_words":["-"]},"names":"header","columns":[{"name":"kg","type":"float64","evidence":
        {"candidates":["float64 1000,0"],"seen":["value","digit","mark","amount","no_code","semicolons"]}}]})");
    CHECK(mr::scan_plan::from_json(options.plan->to_json()) == *options.plan);
    const test::outcome read = test::table_of(test::text("kg\n1,250\n-\n"), options);
    CHECK(read.values == test::rows{{"1.25"}, {"<null>"}});
    CHECK(test::mentions(test::table_of(test::text("kg\nheavy\n"), options).error, "heavy"));
    CHECK(test::mentions(test::table_of(test::text("kg;lb\n1;2\n"), options).error, "lb"));
    CHECK_THROWS_AS(mr::scan_plan::from_json(R"({"version":2})"), mr::usage_error);
}
