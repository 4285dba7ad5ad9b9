#include "jsonl/support.hpp"

namespace {

struct escape_case {
    std::string_view written;
    std::string_view meant;
};

// The UTF-8 is the compiler's own. Each length of it is tried at both of its ends.
constexpr std::array<escape_case, 19> valid_escapes{{{R"(\")", "\""},
                                                     {R"(\\)", "\\"},
                                                     {R"(\/)", "/"},
                                                     {R"(\b\f\n\r\t)", "\b\f\n\r\t"},
                                                     {R"(\\u0041)", "\\u0041"},
                                                     {R"(\u0000)", {"\0", 1}},
                                                     {R"(\u0022)", "\""},
                                                     {R"(\u005c)", "\\"},
                                                     {R"(\u007F)", "\x7F"},
                                                     {R"(\u0080)", "\u0080"},
                                                     {R"(\u0100)", "\u0100"},
                                                     {R"(\u07ff)", "\u07FF"},
                                                     {R"(\u0800)", "\u0800"},
                                                     {R"(\ud7Ff)", "\uD7FF"},
                                                     {R"(\uE000)", "\uE000"},
                                                     {R"(\uffff)", "\uFFFF"},
                                                     {R"(\ud800\udc00)", "\U00010000"},
                                                     {R"(\uDBFF\uDFFF)", "\U0010FFFF"},
                                                     {"é\x7Fu", "é\x7Fu"}}};

/// Rows of one string each. The kernels work on windows of up to 64 bytes, so every place in two of them is tried.
template <std::invocable<const std::string&> Add>
void at_each_place(Add add) {
    for (std::size_t place = 0; place <= 130; ++place) add(std::string(place, 'x'));
}

std::string row_with_string(const std::string& content) { return R"({"s":")" + content + "\"}\n"; }

} // namespace

TEST_CASE("a JSON escape means the same at any place in a string, and beside any other") {
    test::random random{1};
    std::string input;
    test::rows expected;
    at_each_place([&](const std::string& before) {
        for (const escape_case& first : valid_escapes) {
            std::string written = before + std::string{first.written};
            std::string meant = before + std::string{first.meant};
            for (std::size_t more = random.one_in(2) ? 0 : random.below(20); more != 0; --more) {
                const escape_case& next = valid_escapes[random.below(valid_escapes.size())];
                written += next.written;
                meant += next.meant;
            }
            input += row_with_string(written);
            expected.push_back({meant});
        }
    });
    test::with_each_kernel([&] { CHECK((test::json_table(input).values == expected)); });
}

TEST_CASE("a bad JSON escape or a control character is refused at any place in a string") {
    const std::string bad =
        GENERATE(R"(\a)", R"(\U0041)", R"(\ug041)", R"(\u0:41)", R"(\u00G1)", R"(\u004`)", R"(\u00)", R"(\u00\n)",
                 "\\\xC3\xAE", "\\u00\xC2\xB1", R"(\ud800)", R"(\udc00)", R"(\ud800\u0041)", "\\\t", "\x1F", R"(\)");
    CAPTURE(bad);
    std::string input = row_with_string("first");
    at_each_place([&](const std::string& before) { input += row_with_string(R"(\n)" + before + bad); });
    input += row_with_string("last");
    mr::table_options options;
    options.on_error = mr::on_error::skip;
    test::with_each_kernel([&] { CHECK(test::json_table(input, options).values == test::rows{{"first"}, {"last"}}); });
}

TEST_CASE("a JSON string gives the same time with and without the kernels") {
    mr::table_options options;
    options.schema = mr::schema::from_string(GENERATE("t:timestamp", "t:timestamp(ns)", "t:timestamp(utc)", "t:date"));
    options.on_error = mr::on_error::null;
    const std::string_view zone = GENERATE("", "Z", "-05:30");
    std::string input;
    for (const std::string_view time :
         {"2024-02-29T23:59:59", "2024-02-29 00:00:00.5", "2023-02-29T10:00:00", "1969-12-31T23:59:59.123456789",
          "9999-12-31T23:59:59.000001", "2024-03-01T24:00:00", "2024-03-01", R"(2024-03-01T10:00:0\u0030)",
          " 2024-03-01T10:00:00", "2024-03-01T10:00", "2024-03-01T10:00:00+01:00", "2024-03-01T10:00:00", "1", ""})
        input.append(R"({"t":")").append(time).append(zone).append("\"}\n");
    std::optional<test::outcome> expected;
    test::with_each_kernel([&] {
        const test::outcome seen = test::json_table(input, options);
        CHECK(seen.values.size() == 14);
        CHECK(seen == expected.value_or(seen));
        expected = seen;
    });
}
