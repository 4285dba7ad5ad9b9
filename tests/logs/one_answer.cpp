#include "logs/support.hpp"

namespace {

std::string random_log_value(test::random& random) {
    return random.one_in(3) ? random.digits(1 + random.below(12))
                            : random.pick({"-", "", "2.5", "\"\"", "\"a b\"", R"("q\"\\")", "\xC3\xA9", "\xFF", "\"",
                                           "2024-03-01", "x"});
}

std::string random_log(test::random& random, std::string_view pattern) {
    std::string input;
    for (int row = 0; row < 60; ++row) {
        std::string line;
        if (pattern == "combined") {
            line = "::1 - " + random_log_value(random) + " [1" + random.digits(1) + "/Mar/2024:13:55:36 +0100] \"" +
                   random.pick({"GET /", R"(\x16\xFC\")", "-"}) + "\" 200 " + random_log_value(random) + R"( "-" "x")";
        } else if (!pattern.empty()) {
            line = random.digits(3) + random_log_value(random) + " [" + random_log_value(random) + "] " +
                   random_log_value(random);
        } else {
            line = "id=" + random.digits(3);
            while (!random.one_in(4))
                line += ' ' + random.pick({"a", "b", "A", "a.long.key"}) + '=' + random_log_value(random);
        }
        if (random.one_in(12)) line.resize(random.below(line.size()));
        input += line + random.pick({"\n", "\n", "\r\n"});
    }
    return input;
}

} // namespace

TEST_CASE("logs do not depend on the kernels, on where the input is cut, or on the reader") {
    const std::string pattern = GENERATE("", "combined", "{id:3}{a} [{b}] {c}");
    const unsigned seed = GENERATE(range(0U, 12U));
    CAPTURE(pattern, seed);
    test::random random{seed};
    const std::string input = random_log(random, pattern);
    mr::table_options options = pattern.empty() ? test::as_logfmt() : test::by_pattern(pattern);
    options.on_error = std::array{mr::on_error::skip, mr::on_error::null, mr::on_error::fail}[seed % 3];
    if (seed % 2 == 0 && pattern != "combined") options.schema = mr::schema::from_string("a:float64");
    const test::outcome expected = test::batches_of(test::text(input), options);
    CHECK((!expected.values.empty() || expected.error_line != 0));
    test::with_each_kernel([&] {
        options.chunk_bytes = options.chunk_bytes * 3 + 20 + seed;
        CHECK(test::batches_of(test::text(input), options) == expected);
    });
    if (expected.error.empty()) CHECK(test::table_of(test::text(input), options).values == expected.values);
}

TEST_CASE("the parts of a log make up the whole") {
    const std::string pattern = GENERATE("", "combined");
    test::random random{1};
    const test::temporary_file file{random_log(random, pattern), u8".log"};
    mr::table_options options = pattern.empty() ? test::as_logfmt() : test::by_pattern(pattern);
    options.on_error = mr::on_error::skip;
    options.skip_rows = 2;
    const test::outcome whole = test::table_of(file.path, options);
    const std::vector<mr::split_point> points = test::context().block_on(mr::split_points(file.path, 5, options));
    REQUIRE(points.size() > 3);
    test::outcome joined;
    for (std::size_t part = 0; part + 1 < points.size(); ++part) {
        options.byte_range = {points[part], points[part + 1]};
        const test::outcome read = test::table_of(file.path, options);
        joined.values.insert(joined.values.end(), read.values.begin(), read.values.end());
        joined.rejects.insert(joined.rejects.end(), read.rejects.begin(), read.rejects.end());
    }
    CHECK(joined.values == whole.values);
    CHECK(joined.rejects == whole.rejects);
}
